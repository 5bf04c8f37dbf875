package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/ref"
)

// wrap makes the entry call the launcher with the spec.
func (w *entryWriter) wrap() {
	w.launcher = w.findLauncher()
	w.add(w.launcher.note)
	w.entry.command, w.entry.args = w.launcher.command, nil

	if slices.ContainsFunc(specTexts(&w.spec), func(t ref.Text) bool { return t.Has(ref.Root) }) {
		w.spec.Root, _ = w.hostText(manifestDir, hosts.InArgs)
	}
	w.forward()
	args := w.spec.Args()
	for i, arg := range args {
		if w.dialect.JoinsWords {
			arg = cmdline.Bare(arg)
		}
		// Only the manifest's own words can start with what just one host rewrites.
		isWord := i >= len(args)-len(w.spec.Command) || i > 0 && strings.HasPrefix(args[i-1], "--guard-")
		if isWord && arg[0] != '{' && w.rewrites(arg, hosts.InArgs) {
			arg = cmdline.Escape(arg[:1]) + arg[1:]
		}
		w.entry.args = append(w.entry.args, arg)
	}
}

// addSources gives the launcher the commands of the secrets that have one.
func (w *entryWriter) addSources() {
	for _, name := range w.server.SecretNames() {
		if source, ok := w.manifest.Secrets[name]; ok {
			w.spec.Sources = append(w.spec.Sources, cmdline.Source{Name: name, Command: w.anchorCommand(source.Command)})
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
