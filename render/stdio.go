package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

func (j *job) stdio() {
	s := &j.server
	j.entry.transport = schema.Stdio
	if _, ok := j.dialect.Form(schema.Stdio); !ok {
		j.note("transport", Skipped, "the hosts that share this file have no stdio entry in common")
		return
	}

	// Whether the launcher is needed must be known before env and cwd are
	// placed, since it would get them too.
	j.entry.command = j.word("command", s.Command, hosts.InCommand)
	for _, arg := range s.Args {
		j.entry.args = append(j.entry.args, j.word("args", arg, hosts.InArgs))
	}
	if len(s.SecretEnv) > 0 {
		j.emulate("secretEnv", "the launcher fetches secrets at launch")
	}
	j.timeout()
	cwd, cwdIsNative := j.cwd()
	for _, v := range s.Env {
		if _, why := j.spellEnv(v); why != "" {
			j.emulate("env", why)
		}
	}

	if !j.wrapped {
		j.entry.cwd = cwd
		j.placeEnv(nil)
		return
	}
	j.spec.Command = append([]ref.Text{s.Command}, s.Args...)
	j.addSources()
	// The launcher looks for the project from where the host starts it, and tells guards that folder.
	if _, plain := s.Cwd.Literal(); cwdIsNative && plain && !j.Portable && len(j.spec.Guards) == 0 {
		j.entry.cwd = cwd
	} else {
		j.spec.Cwd = s.Cwd
	}
	j.placeEnv(j.readByLauncher())
	j.spec.Env = append(j.spec.Env, s.SecretEnv...)
}

// word spells a piece of the command line, for an entry without the launcher.
func (j *job) word(name string, t ref.Text, field hosts.Field) string {
	spelled, why := j.spell(t, field)
	if why != "" {
		j.emulate(name, why)
	}
	return spelled
}

func (j *job) cwd() (spelled string, native bool) {
	if len(j.server.Cwd) == 0 {
		return "", true
	}
	spelled, why := j.spell(j.server.Cwd, hosts.InCwd)
	if j.dialect.Cwd == "" {
		why = "the host has no working directory, so the launcher sets it"
	}
	if why != "" {
		j.emulate("cwd", why)
	}
	return spelled, why == ""
}

// spellEnv is spell for an env entry. One that only passes a variable on needs
// no value where the host has a list of those.
func (j *job) spellEnv(v ref.Pair) (spelled, why string) {
	environment := &j.dialect.Environment
	switch {
	case j.dialect.Env == "" || environment.Dropped.Matches(v.Name):
		return "", "the host does not set this variable, so the launcher does"
	case passesOn(v) && environment.Forward != "":
		return "", ""
	}
	return j.spell(v.Value, hosts.InEnv)
}

func passesOn(v ref.Pair) bool {
	name, ok := variable(v.Value)
	return ok && name == v.Name
}

// placeEnv puts each variable in the entry if it can. The host sets those for
// the launcher too, so one that the launcher itself reads must wait for the server.
func (j *job) placeEnv(readByLauncher func(name string) bool) {
	for _, v := range j.server.Env {
		spelled, why := j.spellEnv(v)
		switch {
		case why != "" || readByLauncher != nil && !passesOn(v) && readByLauncher(v.Name):
			j.spec.Env = append(j.spec.Env, v)
		case passesOn(v) && j.dialect.Environment.Forward != "":
			j.entry.forward = append(j.entry.forward, v.Name)
		default:
			j.entry.env = append(j.entry.env, pair{v.Name, spelled})
			j.noteLoss("env", v.Value, hosts.InEnv)
		}
	}
}

func (j *job) readByLauncher() func(string) bool {
	names := slices.Concat([]string{"PATH", "HOME", "USERPROFILE", "MCPFORM_HOME"}, cmdline.KeystoreVariables,
		j.sourceVariables(), j.guardVariables())
	texts := slices.Concat(j.spec.Command, []ref.Text{j.server.Cwd})
	for _, v := range slices.Concat(j.server.Env, j.server.SecretEnv) {
		if _, why := j.spellEnv(v); why != "" || len(v.Value) > 1 || !slices.Contains(v.Value.Names(ref.Env), v.Name) {
			texts = append(texts, v.Value)
		}
	}
	for _, t := range texts {
		names = append(names, t.Names(ref.Env)...)
	}
	return func(name string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
}
