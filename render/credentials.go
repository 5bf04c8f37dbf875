package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/mask"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// Place is where in a server a text is.
type Place struct {
	// Field is the manifest's name for it, and Name that of a variable or header.
	Field, Name string
}

func (p Place) String() string {
	if p.Name == "" {
		return p.Field
	}
	return p.Field + " " + p.Name
}

// Credentials lists the places whose literal text a manifest would refuse.
func (r *Reading) Credentials() []Place { return r.CredentialsBeyond(&schema.Server{}) }

// CredentialsBeyond leaves out the texts that a manifest's server has in the same
// place, since its author has called those harmless.
func (r *Reading) CredentialsBeyond(declared *schema.Server) []Place {
	var places []Place
	for _, c := range r.credentials() {
		if !c.isIn(declared) && !slices.Contains(places, c.place) {
			places = append(places, c.place)
		}
	}
	return places
}

// MarkHarmless rewrites those texts for a manifest, as ${harmless:TEXT}. After
// that the server is fit only for [ref.Text.String].
func (r *Reading) MarkHarmless(declared *schema.Server) {
	for _, c := range r.credentials() {
		if !c.isIn(declared) {
			continue
		}
		var marked ref.Text
		for _, p := range *c.text {
			if p.Kind != ref.Literal || strings.Contains(p.Value, "${") {
				marked = append(marked, p)
				continue
			}
			// A mark ends at a brace. Its "$" is a part of its own, or it would be escaped.
			for piece := range strings.SplitAfterSeq(p.Value, "}") {
				inside := strings.TrimSuffix(piece, "}")
				mark := "{harmless:" + inside + "}" + piece[len(inside):]
				marked = append(marked, ref.Part{Value: "$"}, ref.Part{Value: mark})
			}
		}
		*c.text = marked
	}
}

type credential struct {
	place Place
	text  *ref.Text
}

func (c credential) isIn(s *schema.Server) bool {
	return slices.ContainsFunc((&Reading{Server: *s}).credentials(), func(other credential) bool {
		return other.place == c.place && slices.Equal(*other.text, *c.text)
	})
}

func (r *Reading) credentials() []credential {
	s := &r.Server
	var found []credential
	add := func(field, name string, text *ref.Text) {
		if mask.Judge(name, text.String()).IsCredential() {
			found = append(found, credential{Place{field, name}, text})
		}
	}
	line := ManifestWords(append([]ref.Text{s.Command}, s.Args...))
	for i, judgement := range mask.JudgeWords("command", line) {
		switch {
		case !judgement.IsCredential():
		case i == 0:
			found = append(found, credential{Place{Field: "command"}, &s.Command})
		default:
			found = append(found, credential{Place{Field: "args"}, &s.Args[i-1]})
		}
	}
	for _, env := range [][]ref.Pair{s.Env, s.SecretEnv} {
		for i := range env {
			add("env", env[i].Name, &env[i].Value)
		}
	}
	add("url", "", &s.URL)
	for i := range s.Headers {
		add("headers", s.Headers[i].Name, &s.Headers[i].Value)
	}
	for _, name := range s.SecretNames() {
		command := r.Secrets[name].Command
		for i, judgement := range mask.JudgeWords("command", ManifestWords(command)) {
			// Such a command names items and fields, which only look like credentials.
			if judgement.Verdict() == mask.Certain {
				found = append(found, credential{Place{"secrets", name}, &command[i]})
			}
		}
	}
	return found
}

// ManifestWords writes a command line as a manifest does.
func ManifestWords(texts []ref.Text) []string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = text.String()
	}
	return words
}
