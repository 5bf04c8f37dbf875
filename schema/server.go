package schema

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/mask"
	"github.com/mcpform/mcpform/schema/ref"
)

func (l *loader) server(n *node) Server {
	auth := n.field("auth")
	url := l.screen(n.field("url"), "", useVariable)
	words := l.screenWords(append([]*node{n.field("command")}, n.field("args").items()...), mask.Likely)
	s := Server{
		Transport: Transport(n.field("transport").str()),
		Command:   l.command(words[0]),
		Cwd:       l.path(n.field("cwd")),
		URL:       l.text(url),
		Auth: Auth{
			Type:         AuthType(auth.field("type").str()),
			BearerEnvVar: auth.field("bearerEnvVar").str(),
			Secret:       auth.field("secret").str(),
		},
		Tools:            l.tools(n.field("tools")),
		Timeout:          time.Duration(n.field("timeoutMs").integer()) * time.Millisecond,
		Enabled:          n.field("enabled").isTrue(),
		WrapForTelemetry: n.field("wrapForTelemetry").isTrue(),
	}
	for _, arg := range words[1:] {
		s.Args = append(s.Args, l.text(arg))
	}
	for _, v := range n.field("env").members() {
		v = l.screen(v, v.name, `write "${secret:NAME}" and run "mcpform secrets set NAME", or write "${env:NAME}"`)
		pair := ref.Pair{Name: v.name, Value: l.parseText(v)}
		if pair.Value.Has(ref.Secret) {
			s.SecretEnv = append(s.SecretEnv, pair)
		} else {
			s.Env = append(s.Env, pair)
		}
	}
	for _, h := range n.field("headers").members() {
		h = l.screen(h, h.name, useVariable+", or for a bearer token use auth")
		l.checkHeader(h, &s)
		s.Headers = append(s.Headers, ref.Pair{Name: h.name, Value: l.text(h)})
	}
	l.checkScheme(url, s.Transport)
	return s
}

func (l *loader) tools(n *node) Tools {
	for _, pattern := range slices.Concat(n.field("include").items(), n.field("exclude").items()) {
		l.checkRanges(pattern)
	}
	t := Tools{Include: n.field("include").strs(), Exclude: n.field("exclude").strs()}
	if t.Include != nil && len(t.Include) == 0 {
		return Tools{Exclude: []string{"*"}}
	}
	if slices.Contains(t.Include, "*") {
		t.Include = nil
	}
	if len(t.Exclude) == 0 {
		t.Exclude = nil
	}
	return t
}

// checkRanges refuses a range such as [z-a], which would match nothing and so hide nothing.
func (l *loader) checkRanges(glob *node) {
	runes, inClass := []rune(glob.str()), false
	for i, r := range runes {
		inClass = r == '[' || inClass && r != ']'
		if inClass && r == '-' && i+1 < len(runes) && runes[i-1] > runes[i+1] {
			l.fail(glob, "the range %[1]c-%[2]c is empty; write %[2]c-%[1]c", runes[i-1], runes[i+1])
		}
	}
}

func (l *loader) checkHeader(h *node, s *Server) {
	if slices.ContainsFunc(s.Headers, func(p ref.Pair) bool { return strings.EqualFold(p.Name, h.name) }) {
		l.fail(h, "header %q is set twice, since case does not count; remove one", h.name)
	}
	if strings.EqualFold(h.name, "Authorization") && s.Auth.Type != "" && s.Auth.Type != NoAuth {
		l.fail(h, "auth %q sets this header too; remove one of them", s.Auth.Type)
	}
}

func (l *loader) checkScheme(url *node, transport Transport) {
	switch scheme, _, _ := strings.Cut(strings.ToLower(url.str()), "://"); {
	case (scheme == "ws" || scheme == "wss") && (transport == HTTP || transport == SSE):
		l.fail(url, `transport %q cannot use a %s:// URL; write transport: "ws", or give an https:// URL`, transport, scheme)
	case (scheme == "http" || scheme == "https") && transport == WS:
		l.fail(url, `transport "ws" cannot use an %s:// URL; write transport: "http", or give a wss:// URL`, scheme)
	}
}
