package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/ref"
)

// forward gets the launcher each variable that it reads: through the host where
// that can be made to pass it, and else from the user's login shell.
func (w *entryWriter) forward() {
	w.spec.PrivateEnv = w.privateVariables()
	environment := &w.dialect.Environment
	if environment.Passed == nil && environment.Withheld == nil {
		return
	}
	// The order is that of the entry's list of variables, which must not change by itself.
	wanted := append(w.sourceVariables(), variablesIn(specTexts(&w.spec))...)
	if w.spec.BearerEnv != "" {
		wanted = append(wanted, w.spec.BearerEnv)
	}
	for _, name := range wanted {
		arrives := w.pass(name)
		switch {
		case !arrives && !slices.Contains(w.spec.ShellEnv, name):
			w.spec.ShellEnv = append(w.spec.ShellEnv, name)
			w.note("env", Emulated, "the host does not pass "+name+" on, so the launcher takes it from your login shell")
		case arrives && !environment.Passed.Matches(name):
			w.noteLoss("env", ref.Var(name), hosts.InEnv)
		}
	}

	// The launcher has defaults for these, so a host that cannot pass them loses little.
	optional := cmdline.OwnVariables
	if w.spec.OAuth || len(w.server.SecretNames()) > 0 {
		optional = slices.Concat(optional, cmdline.KeystoreVariables)
	}
	if w.spec.Transport != "" {
		optional = slices.Concat(optional, cmdline.NetworkVariables)
	}
	for _, name := range optional {
		if environment.Forward != "" || environment.EmptyIfUnset {
			w.pass(name)
		}
	}
}

// pass makes the entry forward a variable, and reports whether it will arrive.
func (w *entryWriter) pass(name string) bool {
	environment := &w.dialect.Environment
	switch {
	case environment.Withheld.Matches(name):
		return false
	case environment.Passed == nil, environment.Passed.Matches(name), w.entry.hasVariable(name):
		return true
	case environment.Forward != "":
		w.entry.forward = append(w.entry.forward, name)
		return true
	}
	spelled, why := w.hostEnv(ref.Pair{Name: name, Value: ref.Var(name)})
	if form := w.dialect.Vars.DefaultForm; form != "" && !environment.EmptyIfUnset {
		// An unset variable must not arrive as the reference's text, or stop the server.
		spelled = strings.NewReplacer("NAME", name, "DEFAULT", "").Replace(form)
	}
	if why == "" {
		w.entry.env = append(w.entry.env, pair{name, spelled})
	}
	return why == ""
}

// privateVariables lists the variables that the manifest declares only for the
// commands of secrets and guards, and so not for the server.
func (w *entryWriter) privateVariables() []string {
	var private []string
	for _, name := range slices.Concat(w.sourceVariables(), w.guardVariables()) {
		declared := hasName(w.server.Env, name)
		basic := slices.Contains(cmdline.BasicVariables, strings.ToUpper(name))
		if !declared && !basic && !slices.Contains(private, name) {
			private = append(private, name)
		}
	}
	return private
}

func (w *entryWriter) sourceVariables() []string {
	var names []string
	for _, source := range w.spec.Sources {
		names = append(names, w.manifest.Secrets[source.Name].ForwardEnv...)
		names = append(names, variablesIn(source.Command)...)
	}
	return names
}

func (w *entryWriter) guardVariables() []string {
	var names []string
	for _, g := range w.spec.Guards {
		names = append(names, variablesIn(g.Command)...)
	}
	return names
}

func variablesIn(words []ref.Text) []string {
	var names []string
	for _, word := range words {
		names = append(names, word.Names(ref.Env)...)
	}
	return names
}

func hasName(pairs []ref.Pair, name string) bool {
	return slices.ContainsFunc(pairs, func(p ref.Pair) bool { return p.Name == name })
}
