package render

import (
	"slices"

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
	found := r.credentials()
	if len(found) == 0 {
		return nil
	}
	vouched := (&Reading{Server: *declared}).credentials()
	var places []Place
	for _, c := range found {
		if !slices.Contains(vouched, c) && !slices.Contains(places, c.place) {
			places = append(places, c.place)
		}
	}
	return places
}

type credential struct {
	place Place
	text  string
}

func (r *Reading) credentials() []credential {
	s := &r.Server
	var found []credential
	add := func(field, name string, text ref.Text) {
		if spelled := text.String(); mask.Judge(name, spelled).IsCredential() {
			found = append(found, credential{Place{field, name}, spelled})
		}
	}
	words := ManifestWords(append([]ref.Text{s.Command}, s.Args...))
	for i, judgement := range mask.JudgeWords("command", words) {
		field := "args"
		if i == 0 {
			field = "command"
		}
		if judgement.IsCredential() {
			found = append(found, credential{Place{Field: field}, words[i]})
		}
	}
	for _, v := range slices.Concat(s.Env, s.SecretEnv) {
		add("env", v.Name, v.Value)
	}
	add("url", "", s.URL)
	for _, h := range s.Headers {
		add("headers", h.Name, h.Value)
	}
	for _, name := range s.SecretNames() {
		words := ManifestWords(r.Secrets[name].Command)
		for i, judgement := range mask.JudgeWords("command", words) {
			// Such a command names items and fields, which only look like credentials.
			if judgement.Verdict() == mask.Certain {
				found = append(found, credential{Place{"secrets", name}, words[i]})
			}
		}
	}
	return found
}

// ManifestWords spells a command line as a manifest does.
func ManifestWords(texts []ref.Text) []string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = text.String()
	}
	return words
}
