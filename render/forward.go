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
func (j *job) forward() {
	j.spec.PrivateEnv = j.privateVariables()
	environment := &j.dialect.Environment
	if environment.Passed == nil && environment.Withheld == nil {
		return
	}
	// The order is that of the entry's list of variables, which must not change by itself.
	wanted := j.sourceVariables()
	for _, t := range specTexts(&j.spec) {
		wanted = append(wanted, t.Names(ref.Env)...)
	}
	if j.spec.BearerEnv != "" {
		wanted = append(wanted, j.spec.BearerEnv)
	}
	for _, name := range wanted {
		arrives := j.pass(name)
		switch {
		case !arrives && !slices.Contains(j.spec.ShellEnv, name):
			j.spec.ShellEnv = append(j.spec.ShellEnv, name)
			j.note("env", Emulated, "the host does not pass "+name+" on, so the launcher takes it from your login shell")
		case arrives && !environment.Passed.Matches(name):
			j.noteLoss("env", ref.Var(name), hosts.InEnv)
		}
	}

	// The launcher has defaults for these, so a host that cannot pass them loses little.
	optional := cmdline.OwnVariables
	if j.spec.OAuth || len(j.server.SecretNames()) > 0 {
		optional = slices.Concat(optional, cmdline.KeystoreVariables)
	}
	if j.spec.Transport != "" {
		optional = slices.Concat(optional, cmdline.NetworkVariables)
	}
	for _, name := range optional {
		if environment.Forward != "" || environment.EmptyIfUnset {
			j.pass(name)
		}
	}
}

// pass makes the entry forward a variable, and reports whether it will arrive.
func (j *job) pass(name string) bool {
	environment := &j.dialect.Environment
	switch {
	case environment.Withheld.Matches(name):
		return false
	case environment.Passed == nil, environment.Passed.Matches(name), slices.Contains(j.entry.forward, name),
		slices.ContainsFunc(j.entry.env, func(p pair) bool { return p.name == name }):
		return true
	case environment.Forward != "":
		j.entry.forward = append(j.entry.forward, name)
		return true
	}
	spelled, why := j.spellEnv(ref.Pair{Name: name, Value: ref.Var(name)})
	if form := j.dialect.Vars.DefaultForm; form != "" && !environment.EmptyIfUnset {
		// An unset variable must not arrive as the reference's text, or stop the server.
		spelled = strings.NewReplacer("NAME", name, "DEFAULT", "").Replace(form)
	}
	if why == "" {
		j.entry.env = append(j.entry.env, pair{name, spelled})
	}
	return why == ""
}

// privateVariables lists the variables that the manifest declares only for the
// commands of secrets and guards, and so not for the server.
func (j *job) privateVariables() []string {
	var private []string
	for _, name := range slices.Concat(j.sourceVariables(), j.guardVariables()) {
		declared := slices.ContainsFunc(j.server.Env, func(v ref.Pair) bool { return v.Name == name })
		basic := slices.Contains(cmdline.BasicVariables, strings.ToUpper(name))
		if !declared && !basic && !slices.Contains(private, name) {
			private = append(private, name)
		}
	}
	return private
}

func (j *job) sourceVariables() []string {
	var names []string
	for _, source := range j.spec.Sources {
		names = append(names, j.manifest.Secrets[source.Name].ForwardEnv...)
		names = append(names, variablesIn(source.Command)...)
	}
	return names
}

func (j *job) guardVariables() []string {
	var names []string
	for _, g := range j.spec.Guards {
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
