package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// remote writes a remote server natively if the host can keep all of its
// meaning, and otherwise as a stdio entry for the launcher's bridge.
func (w *entryWriter) remote() {
	s := &w.server
	native := entry{transport: s.Transport, include: w.entry.include, exclude: w.entry.exclude, disabled: w.entry.disabled}
	if _, ok := w.dialect.Form(s.Transport); ok {
		native.url = w.word("url", s.URL, hosts.InURL)
		for _, h := range s.Headers {
			w.header("headers", h, &native)
		}
		w.auth(&native)
	} else {
		w.emulate("transport", fmt.Sprintf("the host has no %s transport, so the launcher bridges it", s.Transport))
	}

	if !w.wrapped {
		w.entry = native
		w.noteLoss("url", s.URL, hosts.InURL)
		for _, h := range s.Headers {
			w.noteLoss("headers", h.Value, hosts.InHeaders)
		}
		w.timeout()
		return
	}
	if _, ok := w.dialect.Form(schema.Stdio); !ok {
		w.note("transport", Skipped, "the host cannot reach this server itself, and has no stdio entry for the bridge")
		return
	}
	if s.WrapForTelemetry {
		w.note("wrapForTelemetry", Emulated, "the launcher bridges the server to record its calls")
	}
	w.entry.transport = schema.Stdio
	w.spec.Transport, w.spec.URL, w.spec.Headers = string(s.Transport), s.URL, s.Headers
	w.spec.BearerEnv, w.spec.BearerSecret, w.spec.OAuth = s.Auth.BearerEnvVar, s.Auth.Secret, s.Auth.Type == schema.OAuth
	if w.spec.OAuth {
		const fix = `run "mcpform login" with the connector's id once`
		w.add(newNote("auth", Emulated, "the launcher authorizes the bridge").WithFix(fix))
	}
	w.addSources()
	w.timeout()
}

func (w *entryWriter) header(field string, h ref.Pair, e *entry) {
	d := w.dialect
	if name, ok := bearerVariable(h.Value); ok && strings.EqualFold(h.Name, authorization) && d.BearerEnv != "" {
		e.bearerEnv = name
		return
	}
	if name, ok := variable(h.Value); ok && d.EnvHeaders != "" {
		e.envHeaders = append(e.envHeaders, pair{h.Name, name})
		return
	}
	// Hosts built on fetch never connect with a header that is not ASCII.
	foreign := func(p ref.Part) bool {
		return strings.ContainsFunc(p.Value+p.Default, func(r rune) bool { return r > unicode.MaxASCII })
	}
	if d.Headers == "" || slices.ContainsFunc(h.Value, foreign) {
		w.emulate(field, "the host cannot send this header, so the launcher does")
		return
	}
	e.headers = append(e.headers, pair{h.Name, w.word(field, h.Value, hosts.InHeaders)})
}

func (w *entryWriter) auth(e *entry) {
	oauth := &w.dialect.OAuth
	switch auth := w.server.Auth; auth.Type {
	case schema.BearerEnv:
		w.header("auth", bearerHeader(auth.BearerEnvVar), e)
		w.noteLoss("auth", ref.Var(auth.BearerEnvVar), hosts.InHeaders)
	case schema.BearerSecret:
		w.emulate("auth", "the launcher fetches the token at launch")
	case schema.OAuth:
		e.oauthOn = oauth.On.Key != ""
		w.wrapped = w.wrapped || !oauth.Supported
	case schema.NoAuth:
		e.oauthOff = oauth.Off.Key != ""
	}
}

const authorization = "Authorization"

func bearerHeader(variable string) ref.Pair {
	return ref.Pair{Name: authorization, Value: ref.Plain("Bearer ").Append(ref.Var(variable)...)}
}

// bearerVariable is the inverse of bearerHeader, for the header's value.
func bearerVariable(value ref.Text) (string, bool) {
	if len(value) != 2 || value[0] != (ref.Part{Value: "Bearer "}) {
		return "", false
	}
	return variable(value[1:])
}
