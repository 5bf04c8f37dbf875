package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

func hooked(scope schema.Scope, id string, hooks ...schema.Hook) *schema.Manifest {
	server := schema.Server{Transport: schema.Stdio, Command: ref.Plain("db"), Enabled: true}
	return &schema.Manifest{Scope: scope, Dir: "/dotfiles", Connectors: []schema.Connector{{ID: id, Server: server, Hooks: hooks}}}
}

func withHookFiles(to render.Target) render.Target {
	to.HookFiles = map[string]render.HookFile{}
	for _, h := range to.Hosts {
		to.HookFiles[h.ID] = render.HookFile{Portable: to.Portable}
	}
	return to
}

func hookGuards() []schema.Hook {
	return []schema.Hook{
		{Event: schema.PreToolUse, Matcher: "drop_*", Decision: schema.Deny, Reason: "It's final"},
		{Event: schema.PreToolUse, Matcher: "edit_*", Decision: schema.Ask},
		{Event: schema.PreToolUse, Matcher: "run_*", Command: []ref.Text{{{Kind: ref.Root}, {Value: "/judge"}}}},
	}
}

// hookText lists a host's hooks, one to a line.
func hookText(t *testing.T, result *render.Result, host string) string {
	t.Helper()
	var b strings.Builder
	for _, list := range result.Hooks[host] {
		for _, item := range list.Items {
			if name := list.Section.Container.NameOf(item.Value); name != item.Name {
				t.Errorf("%s is found again as %q", item.Name, name)
			}
			text, err := item.Value.MarshalJSON()
			must(t, err)
			fmt.Fprintf(&b, "%s %s\n", list.Section.ID, text)
		}
	}
	return b.String()
}

func TestHookEntriesMatchTheirGoldenFiles(t *testing.T) {
	hooks := append(hookGuards(),
		schema.Hook{Event: schema.PreToolUse, Matcher: "list", Decision: schema.Allow},
		schema.Hook{Event: schema.PreToolUse, Builtin: schema.Shell, Decision: schema.Ask},
		schema.Hook{Event: schema.PostToolUse, Matcher: "*", Context: "Check it"},
		schema.Hook{Event: schema.SessionStart, Context: "Use acme-db"},
		schema.Hook{Event: schema.SessionEnd, Command: []ref.Text{ref.Plain("log")}},
	)
	for _, h := range hosts.All() {
		if h.Hooks == nil {
			continue
		}
		result, _ := write(t, hooked(schema.User, "acme-db", hooks...), withHookFiles(target(h, schema.User, "linux")))
		var notes strings.Builder
		for _, n := range result.Notes {
			fmt.Fprintf(&notes, "%s %s: %s\n", n.Level, n.Field, n.Reason)
		}
		got := "# user\n" + hookText(t, result, h.ID) + notes.String()
		few := []schema.Hook{hooks[0], hooks[6]}
		result, _ = write(t, hooked(schema.User, "acme-db", few...), withHookFiles(target(h, schema.User, "windows")))
		got += "\n# user, Windows\n" + hookText(t, result, h.ID)
		result, _ = write(t, hooked(schema.Project, "acme-db", few...), withHookFiles(target(h, schema.Project, "linux")))
		project := hookText(t, result, h.ID)
		got += "\n# project\n" + project
		if result, _ = write(t, hooked(schema.Project, "acme-db", few...), withHookFiles(target(h, schema.Project, "windows"))); hookText(t, result, h.ID) != project {
			t.Errorf("%s: a project's hooks differ on Windows", h.ID)
		}

		path := filepath.Join("testdata", "hooks", h.ID+".txt")
		if os.Getenv("UPDATE") != "" {
			must(t, os.WriteFile(path, []byte(got), 0o600))
		}
		if want, err := os.ReadFile(path); err != nil || string(want) != got {
			t.Errorf("%s (%v) differs from:\n%s", path, err, got)
		}
	}
}

// guardsIn returns the guards that the launcher finds in the one entry of a file.
func guardsIn(t *testing.T, h *hosts.Host, data []byte) []cmdline.Guard {
	t.Helper()
	for _, e := range parse(t, &h.Dialect, data) {
		form, _ := h.Dialect.Form(schema.Stdio)
		words := slices.Concat(e.list(form.Key), e.list(h.Dialect.Args))
		if h.Dialect.Shell {
			words, _ = shellquote.Split(e.text(form.Key))
		}
		spec, err := cmdline.ParseServe(words[slices.Index(words, "serve")+1:])
		must(t, err)
		return spec.Guards
	}
	return nil
}

func TestOnEveryHostTheLauncherHasEveryGuard(t *testing.T) {
	want := []cmdline.Guard{
		{Action: cmdline.Deny, Matcher: "drop_*", Reason: "It's final"},
		{Action: cmdline.Ask, Matcher: "edit_*"},
		{Action: cmdline.Run, Matcher: "run_*", Command: []ref.Text{ref.Plain("/dotfiles/judge")}},
	}
	remote := hooked(schema.User, "db", hookGuards()...)
	remote.Connectors[0].Server = schema.Server{Transport: schema.HTTP, URL: ref.Plain("https://example.com/mcp"), Enabled: true}
	for _, h := range hosts.All() {
		for _, m := range []*schema.Manifest{hooked(schema.User, "db", hookGuards()...), remote} {
			_, data := write(t, m, withHookFiles(target(h, schema.User, "linux")))
			if diff := cmp.Diff(want, guardsIn(t, h, data)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", h.ID, diff)
			}
		}
	}
}

func TestAGuardsVariableIsForwardedAndKeptFromTheServer(t *testing.T) {
	guard := schema.Hook{Event: schema.PreToolUse, Matcher: "*", Command: []ref.Text{ref.Plain("judge"), ref.Var("KEY")}}
	for id, want := range map[string]string{"codex": `env_vars = ["KEY"`, "claude-desktop": `"--shell-env", "KEY"`} {
		h, _ := hosts.Find(id)
		_, data := write(t, hooked(schema.User, "db", guard), target(h, schema.User, "linux"))
		if text := strings.Join(strings.Fields(string(data)), " "); !strings.Contains(text, want) || !strings.Contains(text, `"--private-env", "KEY"`) {
			t.Errorf("%s gets:\n%s", id, data)
		}
	}
}

func TestAConnectorThatIsOffHasNoHooks(t *testing.T) {
	allow := schema.Hook{Event: schema.PreToolUse, Matcher: "*", Decision: schema.Allow}
	disabled, elsewhere := hooked(schema.User, "db", allow), hooked(schema.User, "db", allow)
	disabled.Connectors[0].Server.Enabled, elsewhere.Connectors[0].Hosts = false, []string{"zed"}
	for host, manifests := range map[string][]*schema.Manifest{
		"claude-code": {disabled, elsewhere, hooked(schema.User, "workspace", allow)},
		"droid":       {disabled},
	} {
		h, _ := hosts.Find(host)
		for _, m := range manifests {
			if result, _ := write(t, m, withHookFiles(target(h, schema.User, "linux"))); len(result.Hooks) > 0 {
				t.Errorf("%s got:\n%s", host, hookText(t, result, host))
			}
		}
	}
}

func TestTheHostsTimeLimitLeavesRoomForGuards(t *testing.T) {
	h, _ := hosts.Find("codex")
	m := hooked(schema.User, "db", hookGuards()...)
	m.Connectors[0].Server.Timeout = 2 * time.Second
	_, data := write(t, m, target(h, schema.User, "linux"))
	if text := string(data); !strings.Contains(text, `"2000"`) || !strings.Contains(text, "tool_timeout_sec = 602") {
		t.Errorf("the launcher must keep the time, and the host wait longer:\n%s", data)
	}
}
