package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/inspect/planjson"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/test/seedtest"
)

// TestNoEntryGoesOrWeakensUnlessItsManifestSaysSo plays what people do to their
// manifests. The model knows which manifest is which, and mcpform has to tell.
// MCPFORM_SEEDS sets the number of sequences in each scope.
func TestNoEntryGoesOrWeakensUnlessItsManifestSaysSo(t *testing.T) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("MCPFORM_SEEDS"), "8"))
	if err != nil {
		t.Fatal(err)
	}
	for _, scope := range []string{"user", "project"} {
		for seed := range seeds {
			t.Run(fmt.Sprint(scope, "-", seed), func(t *testing.T) {
				w := newWorld(t, scope, seedtest.Seed()-1+uint64(seed))
				for range 30 {
					w.step()
				}
				w.destroyAll()
			})
		}
	}
}

// wish is what a manifest says of one connector.
type wish struct {
	// The connector may be only for the work profile, or have its filter only there.
	atWork, filtered, guarded, inExtraFile bool
}

// actor is a manifest, as its author knows it.
type actor struct {
	name, dir, file, profile string
	wishes                   map[string]wish
	// imported is set while the file is as import wrote it, with these connectors.
	imported bool
	ids      []string
	// holds has the servers and hooks that it has applied, and once those that it ever has.
	holds, once map[string]bool
	// applied is set if its last run was an apply with all of its input.
	applied bool
	// renamed and moved tell what has happened to it since.
	renamed, moved bool
}

type world struct {
	*testing.T
	*rand.Rand
	scope, root, project string
	actors               []*actor
	serial               int
	// orphans are the entries that their manifest has left behind for good.
	orphans map[string]bool
}

func newWorld(t *testing.T, scope string, seed uint64) *world {
	w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), scope: scope, root: t.TempDir(), orphans: map[string]bool{}}
	for _, name := range []string{"MCPFORM_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", w.root)
	t.Setenv("USERPROFILE", w.root)
	t.Setenv("GOGC", "100") // so that no command tunes this process
	w.project = w.newFolder()
	first := w.newActor(w.project, "mcpform.cue")
	if w.IntN(2) == 0 {
		first.name = ""
	}
	w.save(first)
	w.apply(first)
	if !first.applied {
		t.Fatal("the first apply failed")
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) fresh(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *world) newFolder() string { return filepath.Join(w.root, w.fresh("dir")) }

func (w *world) newActor(dir, file string) *actor {
	a := &actor{name: w.fresh("name"), dir: dir, file: file, profile: "work"}
	a.wishes, a.holds, a.once = map[string]wish{}, map[string]bool{}, map[string]bool{}
	for range 3 {
		w.changeWish(a)
	}
	w.actors = append(w.actors, a)
	return a
}

func (w *world) changeWish(a *actor) {
	id, rarely := string(rune('a'+w.IntN(5))), func() bool { return w.IntN(4) == 0 }
	if _, has := a.wishes[id]; has && w.IntN(3) > 0 {
		delete(a.wishes, id)
		return
	}
	a.wishes[id] = wish{atWork: rarely(), filtered: rarely(), guarded: rarely(), inExtraFile: rarely()}
}

func (a *actor) paths() (main, extra string) {
	return filepath.Join(a.dir, a.file), filepath.Join(a.dir, "extra-"+a.file)
}

func (w *world) save(a *actor) {
	main := fmt.Sprintf("scope: %q\nhosts: [\"claude-code\", \"cursor\"]\nlauncher: \"mcpform\"\n", w.scope)
	main += "_main: *\"home\" | \"work\" @tag(profile)\nconnectors: {}\n"
	extra := "_extra: *\"home\" | \"work\" @tag(profile)\nconnectors: {}\n"
	if a.name != "" {
		main += fmt.Sprintf("name: %q\n", a.name)
	}
	for _, id := range slices.Sorted(maps.Keys(a.wishes)) {
		wish, into, profile := a.wishes[id], &main, "_main"
		if wish.inExtraFile {
			into, profile = &extra, "_extra"
		}
		*into += fmt.Sprintf("if %s == \"work\" || %v {\n", profile, !wish.atWork)
		*into += fmt.Sprintf("connectors: %s: server: {transport: \"stdio\", command: \"run\", wrapForTelemetry: false}\n", id)
		if wish.guarded {
			*into += fmt.Sprintf("connectors: %s: hooks: PreToolUse: [{matcher: \"wipe\", decision: \"deny\"}]\n", id)
		}
		if wish.filtered {
			*into += fmt.Sprintf("if %s == \"work\" {connectors: %s: server: tools: exclude: [\"drop\"]}\n", profile, id)
		}
		*into += "}\n"
	}
	mainPath, extraPath := a.paths()
	w.must(os.MkdirAll(a.dir, 0o755))
	w.must(os.WriteFile(mainPath, []byte(main), 0o644))
	w.must(os.WriteFile(extraPath, []byte(extra), 0o644))
	w.Logf("%s is %q: %+v", mainPath, a.name, a.wishes)
	a.imported = false
}

// wanted maps each server and hook of the manifest to a word that its entry must have.
func (a *actor) wanted() map[string]string {
	wanted := map[string]string{}
	for id, wish := range a.wishes {
		if wish.atWork && a.profile != "work" {
			continue
		}
		wanted[id] = "run"
		if wish.filtered && a.profile == "work" {
			wanted[id] = "drop"
		}
		if wish.guarded {
			wanted[id+" hook"] = "deny"
		}
	}
	return wanted
}

func (a *actor) input() []string {
	main, extra := a.paths()
	if a.imported {
		return []string{"-f", main}
	}
	return []string{"-f", main, "-f", extra, "-t", "profile=" + a.profile}
}

func (w *world) hostFile(user, project string) string {
	if w.scope == "user" {
		return filepath.Join(w.root, user)
	}
	return filepath.Join(w.project, project)
}

// entries reads the hosts' files: the text of each server, and of each connector's hooks.
func (w *world) entries() map[string]string {
	entries := map[string]string{}
	read := func(user, project, key string) gjson.Result {
		data, _ := os.ReadFile(w.hostFile(user, project)) // a missing file has none
		return gjson.GetBytes(data, key+"|@ugly")
	}
	for _, servers := range []gjson.Result{
		read(".claude.json", ".mcp.json", "mcpServers"), read(".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
	} {
		for name, entry := range servers.Map() {
			entries[name] += entry.Raw
		}
	}
	for _, hook := range read(".claude/settings.json", ".claude/settings.json", "hooks.PreToolUse").Array() {
		_, rest, _ := strings.Cut(hook.Raw, "--connector ")
		entries[rest[:1]+" hook"] += hook.Raw
	}
	return entries
}

// run runs a command, and fails if an entry goes or changes that may does not allow.
func (w *world) run(may func(key string) bool, args ...string) (stdout string, err error) {
	w.Helper()
	var out, messages bytes.Buffer
	before := w.entries()
	root := (&app{stdout: &out, stderr: &messages}).rootCommand()
	root.SetArgs(args)
	err = root.Execute()
	w.Logf("mcpform %s: %v", strings.Join(args, " "), err)
	after := w.entries()
	for key, text := range before {
		if !strings.Contains(after[key], text) && (err != nil || !may(key)) {
			w.Fatalf("%q went from %s to %q\n%s%s", key, text, after[key], &out, &messages)
		}
	}
	return out.String(), err
}

func nothing(string) bool { return false }

// change runs a command of a's, and answers truthfully if asked whose the entries are.
func (w *world) change(a *actor, command string, own map[string]bool) (stdout string, ok bool) {
	w.Helper()
	othersHold := func(key string) bool {
		return slices.ContainsFunc(w.actors, func(other *actor) bool { return other != a && other.holds[key] })
	}
	may := func(key string) bool { return own[key] && !othersHold(key) && (!a.imported || command != "apply") }
	args := append([]string{command, "--yes", "--json"}, a.input()...)
	stdout, err := w.run(may, args...)
	if err == nil || !strings.Contains(err.Error(), "--same-manifest") {
		return stdout, err == nil
	}
	switch {
	case len(a.holds) > 0 && !a.imported:
		stdout, err = w.run(may, append(args, "--same-manifest")...)
	case command == "apply" && !w.lockIsTaken():
		stdout, err = w.run(nothing, append(args, "--new-manifest")...)
	}
	return stdout, err == nil
}

func (w *world) lockIsTaken() bool {
	return w.scope == "project" && slices.ContainsFunc(w.actors, func(a *actor) bool { return len(a.holds) > 0 })
}

func (w *world) apply(a *actor) {
	if _, ok := w.change(a, "apply", a.holds); !ok {
		return
	}
	a.renamed, a.moved = false, false
	if a.imported {
		w.holdImported(a)
		return
	}
	entries := w.entries()
	a.holds, a.applied = map[string]bool{}, true
	for key, word := range a.wanted() {
		if !strings.Contains(entries[key], word) {
			w.Fatalf("%q lacks %q: %s", key, word, entries[key])
		}
		a.holds[key], a.once[key] = true, true
	}
}

// forget applies without the tag, or without the second file.
func (w *world) forget(a *actor) {
	if !a.applied || len(a.holds) == 0 || a.moved {
		return
	}
	args, from := a.input(), 2+2*w.IntN(2)
	_, _ = w.run(nothing, append([]string{"apply", "--yes"}, slices.Delete(args, from, from+2)...)...)
}

func (w *world) rollback(a *actor) {
	stdout, ok := w.change(a, "rollback", a.once)
	if !ok {
		return
	}
	var plan planjson.Plan
	w.must(json.Unmarshal([]byte(stdout), &plan))
	a.applied = false
	for _, c := range plan.Changes {
		key := c.Connector
		if c.Section != "servers" {
			key += " hook"
		}
		if a.holds[key] = true; c.Action == "delete" || c.Action == "release" {
			delete(a.holds, key)
		}
	}
}

// move takes a whole project along, or only the user's manifest.
func (w *world) move(a *actor) {
	to := w.newFolder()
	w.Logf("%s moves to %s", a.dir, to)
	if w.scope == "project" {
		w.must(os.Rename(w.project, to))
		w.project = to
		for _, other := range w.actors {
			other.dir = to
		}
		return
	}
	if a.name == "" {
		maps.Copy(w.orphans, a.holds) // if it also drops all of them, nothing shows who it was
	}
	w.remove(a)
	a.dir, a.moved = to, true
	w.save(a)
}

func (w *world) remove(a *actor) {
	main, extra := a.paths()
	w.must(os.Remove(main))
	w.must(os.RemoveAll(extra))
}

// replace deletes a manifest, and starts another at its path.
func (w *world) replace(old *actor) *actor {
	w.remove(old)
	maps.Copy(w.orphans, old.holds)
	w.actors = slices.DeleteFunc(w.actors, func(a *actor) bool { return a == old })
	return w.newActor(old.dir, old.file)
}

// reimport starts again, after a hand edit that keeps one server from being imported.
func (w *world) reimport(old *actor) {
	for _, file := range []string{w.hostFile(".claude.json", ".mcp.json"), w.hostFile(".cursor/mcp.json", ".cursor/mcp.json")} {
		if data, err := os.ReadFile(file); err == nil && len(w.actors) == 1 && !bytes.Contains(data, []byte("API_KEY")) {
			edited := bytes.Replace(data, []byte(`"command"`), []byte(`"env": {"API_KEY": "f3a9c1d07be2"}, "command"`), 1)
			w.must(os.WriteFile(file, edited, 0o600))
		}
	}
	a := w.replace(old)
	main, _ := a.paths()
	if _, err := w.run(nothing, "import", "--scope", w.scope, "--host", "claude-code,cursor", "--out", main); err != nil {
		w.save(a)
		return
	}
	m, err := schema.Load([]string{main}, schema.Options{Hosts: hosts.IDs()})
	w.must(err)
	a.imported, a.name, a.ids = true, m.Name, m.IDs()
	lock, _ := os.ReadFile(filepath.Join(w.project, "mcpform.lock")) // user scope has none
	if len(lock) > 0 && !bytes.Contains(lock, []byte("source "+a.file)) {
		return // the project's lock file is another manifest's
	}
	w.holdImported(a)
	w.apply(a)
}

func (w *world) holdImported(a *actor) {
	for _, id := range a.ids {
		a.holds[id], a.once[id], w.orphans[id] = true, true, true
	}
}

func (w *world) step() {
	a := w.actors[w.IntN(len(w.actors))]
	switch n := w.IntN(20); {
	case n < 5:
		w.apply(a)
	case n < 9:
		w.changeWish(a)
		w.save(a)
		if n < 8 {
			w.apply(a)
		}
	case n < 11:
		w.forget(a)
	case n < 12:
		a.profile = map[string]string{"home": "work", "work": "home"}[a.profile]
		w.apply(a)
	case n < 14 && !a.moved:
		a.name, a.renamed = w.fresh("name"), true
		w.save(a)
	case n < 15 && !a.renamed:
		w.move(a)
	case n < 16 && len(w.actors) < 3:
		dir := a.dir
		if w.scope == "user" && w.IntN(2) == 0 {
			dir = w.newFolder()
		}
		second := w.newActor(dir, w.fresh("second")+".cue")
		w.save(second)
		w.apply(second)
	case n < 17:
		a = w.replace(a)
		w.save(a)
		w.apply(a)
	case n < 18:
		w.reimport(a)
	default:
		w.rollback(a)
	}
}

// destroyAll holds that no rename or move has stranded an entry.
func (w *world) destroyAll() {
	for _, a := range w.actors {
		if len(a.holds) == 0 {
			continue
		}
		if _, ok := w.change(a, "destroy", a.holds); !ok {
			w.Fatalf("%q cannot be destroyed", a.name)
		}
		a.holds = nil
	}
	for key := range w.entries() {
		if !w.orphans[key] {
			w.Errorf("%q is left", key)
		}
	}
}
