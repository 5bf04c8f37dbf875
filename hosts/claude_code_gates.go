package hosts

import (
	"slices"

	"github.com/mcpform/mcpform/schema/kinds"
)

// claudeCodeGates takes the settings files with the user's first.
func claudeCodeGates(state []Path, settings [][]Path) []Gate {
	project := func(key, holds string, reach Reach) Setting {
		return Setting{In: state, Key: []string{"projects", FolderMark, key}, Holds: holds, Reach: reach}
	}
	// These keys count in the project's state and in each of the settings files.
	anywhere := func(key, holds string) []Setting {
		var list []Setting
		for _, in := range settings {
			list = append(list, Setting{In: in, Key: []string{key}, Holds: holds})
		}
		return append(list, project(key, holds, Repository))
	}
	trusted := project("hasTrustDialogAccepted", "true", Subfolders)
	all, named := anywhere("enableAllProjectMcpServers", "true"), anywhere("enabledMcpjsonServers", NameMark)
	return []Gate{
		untrusted(kinds.User, trusted),
		// An approval in the user's own settings does without trust.
		untrusted(kinds.Project, trusted, all[0], named[0]),
		{
			Scope: kinds.Project, Needs: slices.Concat(all, named),
			ShutBy:  anywhere("disabledMcpjsonServers", NameMark),
			Problem: "the host has no approval for this server of the project",
			Fix:     `start the host here and approve it; after a refusal, run "claude mcp reset-project-choices" first`,
		},
		switchedOff("enable it under /mcp in the host", project("disabledMcpServers", NameMark, Repository)),
	}
}

func claudeCodeAllowList(own []Path) *AllowList {
	managed := func(file string) []Path {
		return []Path{
			at("$SYSTEM/claude-code/" + file).on("linux"),
			at("$SYSTEM/ClaudeCode/" + file).on("darwin"),
			at("$ProgramFiles/ClaudeCode/" + file).on("windows"),
		}
	}
	return &AllowList{
		Form:        RuleList,
		Managed:     slices.Concat(managed("managed-settings.json"), managed("managed-settings.d/*.json")),
		Allow:       "allowedMcpServers",
		Deny:        "deniedMcpServers",
		AlsoAllow:   own,
		AlsoDeny:    own,
		ManagedOnly: "allowManagedMcpServersOnly",
		Lockout:     "strictPluginOnlyCustomization",
		LockoutBy:   []string{"true", "mcp"},
		Exclusive:   managed("managed-mcp.json"),
	}
}
