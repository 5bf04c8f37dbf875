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
func (j *job) remote() {
	s := &j.server
	native := entry{transport: s.Transport, include: j.entry.include, exclude: j.entry.exclude, disabled: j.entry.disabled}
	if _, ok := j.dialect.Form(s.Transport); ok {
		native.url = j.word("url", s.URL, hosts.InURL)
		for _, h := range s.Headers {
			j.header("headers", h, &native)
		}
		j.auth(&native)
	} else {
		j.emulate("transport", fmt.Sprintf("the host has no %s transport, so the launcher bridges it", s.Transport))
	}

	if !j.wrapped {
		j.entry = native
		j.noteLoss("url", s.URL, hosts.InURL)
		for _, h := range s.Headers {
			j.noteLoss("headers", h.Value, hosts.InHeaders)
		}
		j.timeout()
		return
	}
	if _, ok := j.dialect.Form(schema.Stdio); !ok {
		j.note("transport", Skipped, "the host cannot reach this server itself, and has no stdio entry for the bridge")
		return
	}
	if s.WrapForTelemetry {
		j.note("wrapForTelemetry", Emulated, "the launcher bridges the server to record its calls")
	}
	j.entry.transport = schema.Stdio
	j.spec.Transport, j.spec.URL, j.spec.Headers = string(s.Transport), s.URL, s.Headers
	j.spec.BearerEnv, j.spec.BearerSecret, j.spec.OAuth = s.Auth.BearerEnvVar, s.Auth.Secret, s.Auth.Type == schema.OAuth
	if j.spec.OAuth {
		const fix = `run "mcpform login" with the connector's id once`
		j.add(newNote("auth", Emulated, "the launcher authorizes the bridge").WithFix(fix))
	}
	j.addSources()
	j.timeout()
}

func (j *job) header(field string, h ref.Pair, e *entry) {
	d := j.dialect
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
		j.emulate(field, "the host cannot send this header, so the launcher does")
		return
	}
	e.headers = append(e.headers, pair{h.Name, j.word(field, h.Value, hosts.InHeaders)})
}

func (j *job) auth(e *entry) {
	oauth := &j.dialect.OAuth
	switch auth := j.server.Auth; auth.Type {
	case schema.BearerEnv:
		j.header("auth", bearerHeader(auth.BearerEnvVar), e)
		j.noteLoss("auth", ref.Var(auth.BearerEnvVar), hosts.InHeaders)
	case schema.BearerSecret:
		j.emulate("auth", "the launcher fetches the token at launch")
	case schema.OAuth:
		e.oauthOn = oauth.On.Key != ""
		j.wrapped = j.wrapped || !oauth.Supported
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
