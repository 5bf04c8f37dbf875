package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// wrap makes the entry call the launcher with the spec.
func (j *job) wrap() {
	if j.skipped {
		return
	}
	var note Note
	j.entry.args = nil
	j.entry.command, j.stable, note = j.launcher()
	if note.Level == Skipped {
		j.skip(note.Field, note.Reason)
	} else if note.Level != "" {
		j.note(note.Field, note.Level, note.Reason)
	}

	if slices.ContainsFunc(specTexts(&j.spec), func(t ref.Text) bool { return t.Has(ref.Root) }) {
		j.spec.Root, _ = j.spell(ref.Text{{Kind: ref.Root}}, hosts.InArgs)
	}
	j.forward()
	args := j.spec.Args()
	for i, arg := range args {
		if j.dialect.JoinsWords {
			arg = cmdline.Bare(arg)
		}
		// Only the manifest's own words can start with what just one host rewrites.
		isWord := i >= len(args)-len(j.spec.Command) || i > 0 && strings.HasPrefix(args[i-1], "--guard-")
		if isWord && arg[0] != '{' && j.rewrites(arg, hosts.InArgs) {
			arg = cmdline.Escape(arg[:1]) + arg[1:]
		}
		j.entry.args = append(j.entry.args, arg)
	}
}

const relativeLauncher = "the launcher's path is relative, so it is found only if the host starts in the project's root; " +
	`put mcpform on the PATH and remove "launcher"`

// launcher returns the command that starts mcpform, whether it is the stable
// binary, and a note if there is something to say.
func (r *renderer) launcher() (command string, stable bool, note Note) {
	const plain = "mcpform"
	path := r.anchorPath(r.manifest.Launcher)
	switch {
	case len(path) == 0 && r.Portable:
		return plain, false, Note{Field: "launcher", Level: Info, Reason: "needs mcpform on the PATH of everyone who uses this file"}
	case len(path) == 0:
		path, stable = ref.Plain(r.Launcher), true
	}
	if literal, ok := path.Literal(); ok && r.dialect.JoinsWords && r.Machine.OS == "windows" {
		path = ref.Plain(strings.ReplaceAll(literal, `\`, "/"))
	}
	command, why := r.spell(path, hosts.InCommand)
	switch {
	case why == "":
		return command, stable, Note{}
	case why == whyRewritten:
		return "", false, Note{Field: "launcher", Level: Skipped, Reason: `the host would alter the launcher's path; set "launcher" to a plainer one`}
	case path[0].Kind == ref.Root && r.manifest.Scope == schema.Project:
		return path.String(), false, Note{Field: "launcher", Level: Downgraded, Reason: relativeLauncher}
	}
	return plain, false, Note{Field: "launcher", Level: Downgraded, Reason: "the host cannot resolve the launcher's path, so mcpform must be on the PATH"}
}

// addSources gives the launcher the commands of the secrets that have one.
func (j *job) addSources() {
	for _, name := range j.server.SecretNames() {
		if source, ok := j.manifest.Secrets[name]; ok {
			j.spec.Sources = append(j.spec.Sources, cmdline.Source{Name: name, Command: j.anchorCommand(source.Command)})
		}
	}
}

// specTexts lists all that the launcher expands.
func specTexts(s *cmdline.Serve) []ref.Text {
	texts := append([]ref.Text{s.Cwd, s.URL}, s.Command...)
	for _, p := range slices.Concat(s.Env, s.Headers) {
		texts = append(texts, p.Value)
	}
	for _, source := range s.Sources {
		texts = append(texts, source.Command...)
	}
	for _, g := range s.Guards {
		texts = append(texts, g.Command...)
	}
	return append(texts, s.GuardDir)
}
