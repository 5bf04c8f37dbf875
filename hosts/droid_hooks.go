package hosts

import "github.com/mcpform/mcpform/schema/kinds"

func droidHooks() *Hooks {
	h := commonHooks(ran("0.215.0"))
	h.Format = "jsonc"
	// A new hooks.json would switch off the user's hooks in the other two files.
	h.User = paths("$FACTORY_HOME_OVERRIDE/.factory/settings.json", "~/.factory/settings.json")
	h.Project, h.Overlays = paths(".factory/settings.json"), []string{"hooks.json", "hooks/hooks.json"}
	// It only logs an "ask". Of decisions in JSON it takes the first, so another
	// hook's "allow" would beat a "deny" that is not given by status.
	h.alter(kinds.PreToolUse, func(e *HookEvent) { e.Ask, e.Deny = "", ByStatus })
	h.Tools.Prefix, h.Tools.Joint, h.Tools.Max, h.Tools.Mark = "", "___", 64, re(`_[0-9a-f]{8}$`)
	h.Tools.Respelt = re(`[^\w-]|--|.{33}`)
	h.Builtins = builtins(
		named("Execute"),
		named("Read", "LS", "Grep", "Glob"),
		named("Create", "Edit", "MultiEdit", "ApplyPatch"),
		named("FetchUrl", "WebSearch"),
	)
	return h
}
