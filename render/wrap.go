package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/ref"
)

// wrap makes the entry call the launcher with the spec.
func (j *job) wrap() {
	if j.skipped {
		return
	}
	j.launcher = j.findLauncher()
	j.add(j.launcher.note)
	j.entry.command, j.entry.args = j.launcher.command, nil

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
