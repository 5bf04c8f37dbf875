//go:build unix

package reconcile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestLinksAreWrittenThrough(t *testing.T) {
	for name, arrange := range map[string]func(r *rig){
		"a chain": func(r *rig) {
			r.write("dot/real", "{}")
			r.link("dot/hop", "real")
			r.link(cursorFile, "../../dot/hop")
		},
		"a folder":                  func(r *rig) { r.write("dot/mcp.json", "{}"); r.link("home/.cursor", r.path("dot")) },
		"a dangling link":           func(r *rig) { r.write("dot/other", ""); r.link(cursorFile, "../../dot/real") },
		"one into a missing folder": func(r *rig) { r.link(cursorFile, r.path("dot/deep/real")) },
		"a dangling folder":         func(r *rig) { r.link("home/.cursor", "../dot/cursor") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			arrange(r)
			m := r.manifest("a", cursor, "db=1")
			before := r.tree()
			r.apply(m)
			r.holds(cursorFile, `"db"`)
			r.settled(m)
			r.destroy(m)
			r.same(before, r.tree())
		})
	}
}

func TestLinksInACircleAreAnError(t *testing.T) {
	for _, detour := range []string{"", "missing/../"} {
		r := newRig(t)
		r.link(cursorFile, detour+"other")
		r.link("home/.cursor/other", detour+"mcp.json")
		_, err := r.engine().Plan(r.manifest("a", cursor, "db=1"), Options{})
		r.fails(err, "links")
	}
}

func TestAFileOfOursThatBecomesALinkKeepsItsOwnerAndItsTarget(t *testing.T) {
	for moved, to := range map[string]string{cursorFile: "dot/mcp.json", "home/.cursor": "dot"} {
		r := newRig(t)
		r.apply(r.manifest("a", cursor, "db=1"))
		r.move(moved, to)
		r.link(moved, r.path(to))
		r.settled(r.load("a"))
		r.same("update db", r.apply(r.manifest("a", cursor, "db=2")))
		r.same("delete db", r.destroy(r.load("a")))
		r.holds(cursorFile, "{")
	}
}

func TestALinkMadeAfterThePlanIsNotReplaced(t *testing.T) {
	r := newRig(t)
	r.write(cursorFile, "{}")
	plan := r.plan(r.manifest("a", cursor, "db=1"))
	r.move(cursorFile, "dot/mcp.json")
	r.link(cursorFile, r.path("dot/mcp.json"))
	before := r.tree()
	r.same(true, errors.Is(r.maker(plan).Apply(t.Context(), plan), ErrStale))
	r.same(before, r.tree())
}

func TestAProjectWritesNothingOutsideItself(t *testing.T) {
	for link, to := range map[string]string{"p/.cursor/mcp.json": "../../out/x", "p/.cursor": "../out", "p/mcpform.lock": "../out/x"} {
		r := newRig(t)
		r.link(link, to)
		_, err := r.engine().Plan(r.manifest("p", project, "db=1"), Options{})
		r.fails(err, "leads out of the project")
	}
	r := newRig(t)
	r.link("p/.cursor/mcp.json", "../shared.json")
	r.apply(r.manifest("p", project, "db=1"))
	r.holds("p/shared.json", `"db"`)

	r.link("p/away", "../home")
	for file, why := range map[string]string{"../home/x.json": "not a file inside the project", "away/x.json": "leads out of the project"} {
		r.write("p/mcpform.lock", "version 1\nentry "+file+" servers db db cursor 0 created\n")
		_, err := r.engine().Destroy(r.load("p"), Options{})
		r.fails(err, why)
	}
}

func TestAReadOnlyFileStopsTheRunOnlyIfItWouldChange(t *testing.T) {
	r := newRig(t)
	r.write("store/config.toml", "[mcp_servers.db]\ncommand = 'run'\nargs = ['1']\n")
	r.must(os.Chmod(r.path("store/config.toml"), 0o444))
	r.link(codexFile, r.path("store/config.toml"))
	const head = `hosts: ["cursor", "codex"]`
	r.apply(r.manifest("a", head, "db=1"))

	plan := r.plan(r.manifest("a", head, "db=2"))
	before := r.tree()
	r.same(1, len(plan.Warnings))
	r.fails(r.engine().Apply(t.Context(), plan), "mcpform render")
	r.same(before, r.tree())
}

func TestModeAndOwnerAreKept(t *testing.T) {
	owner := [2]int{os.Getuid(), os.Getgid()}
	if owner[0] == 0 {
		owner = [2]int{1234, 5678}
	}
	for _, mode := range []fs.FileMode{0o600, 0o640, 0o666, 0o755} {
		r := newRig(t)
		r.write(cursorFile, "{}")
		r.must(errors.Join(os.Chmod(r.path(cursorFile), mode), os.Chown(r.path(cursorFile), owner[0], owner[1])))
		r.apply(r.manifest("a", `hosts: ["cursor", "codex"]`, "db=1"))
		var stat syscall.Stat_t
		r.must(syscall.Stat(r.path(cursorFile), &stat))
		r.same(owner, [2]int{int(stat.Uid), int(stat.Gid)})
		r.same([]fs.FileMode{mode, 0o600}, []fs.FileMode{r.mode(cursorFile), r.mode(codexFile)})
	}
}

func TestWhatIsNoOrdinaryFileIsRefusedAtOnce(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", `hosts: ["claude-code"]`, "db=1")
	r.must(syscall.Mkfifo(r.path(claudeFile), 0o600))
	_, err := r.engine().Plan(m, Options{})
	r.fails(err, "not a regular file")

	r.must(os.Remove(r.path(claudeFile)))
	r.write(claudeFile, "")
	r.must(os.Truncate(r.path(claudeFile), 1<<30))
	_, err = r.engine().Plan(m, Options{})
	r.fails(err, "larger than the limit of 256 MB")
}
