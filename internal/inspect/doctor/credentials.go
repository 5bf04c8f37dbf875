package doctor

import (
	"fmt"
	"strings"

	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
)

// credentialsIn looks at every server in a file, whoever put it there.
func (x *exam) credentialsIn(file *reconcile.Live) (found []Finding) {
	for _, entry := range file.Entries {
		reading := render.Read(entry.Value, file.Target, x.manifest.Scope)
		if len(reading.Credentials()) == 0 {
			continue
		}
		for _, h := range x.covered(file) {
			var declared schema.Server
			if c, managed := x.connectors[entry.Name]; managed {
				declared, _ = c.On(h.ID)
			}
			places := reading.CredentialsBeyond(&declared)
			if len(places) == 0 {
				continue
			}
			var names []string
			for _, place := range places {
				names = append(names, place.String())
			}
			found = append(found, Finding{
				Level: Warning, Check: "credential", Host: h.ID, Connector: entry.Name,
				Fix: x.credentialFix(entry.Name, places[0]),
				Problem: fmt.Sprintf("%s:%d holds what looks like a literal credential, in %s",
					file.Path, entry.Line, strings.Join(names, ", ")),
			})
		}
	}
	return found
}

func (x *exam) credentialFix(name string, place render.Place) string {
	reference := "${env:NAME}"
	if place.Field == "env" {
		reference = "${secret:NAME} or " + reference
	}
	if _, managed := x.connectors[name]; !managed {
		return "declare the server in the manifest with " + reference +
			` in its place, and run "mcpform apply --adopt" with its id`
	}
	return "some hosts save a variable's value over its reference: " + runApply +
		", and replace the credential if the file was shared"
}
