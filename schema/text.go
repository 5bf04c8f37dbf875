package schema

import (
	"path"
	"regexp"
	"strings"

	"github.com/mcpform/mcpform/schema/ref"
)

// absolute matches an absolute path of any OS, since a manifest serves them all.
var absolute = regexp.MustCompile(`^([/\\]|[A-Za-z]:)`)

func (l *loader) parseText(n *node) ref.Text {
	text, err := ref.Parse(n.str())
	if err != nil {
		l.fail(n, "%v", err)
	}
	return text
}

// text parses a string that may refer to variables but not to secrets.
func (l *loader) text(n *node) ref.Text {
	text := l.parseText(n)
	if names := text.Names(ref.Secret); len(names) > 0 {
		l.fail(n, `"${secret:%s}" is allowed only in the env of a stdio server; move it there, `+
			`or for a remote server's token write auth: {type: "bearerSecret", secret: %[1]q}`, names[0])
	}
	return text
}

// path parses a path, which starts at the home folder after "~/" and at the
// manifest's folder if it is relative.
func (l *loader) path(n *node) ref.Text {
	text := l.text(n)
	l.checkDefault(n, text, "")
	if len(text) == 0 || text[0].Kind != ref.Literal || absolute.MatchString(text[0].Value) {
		return text
	}
	start, rest := ref.Root, "/"+strings.ReplaceAll(text[0].Value, `\`, "/")
	if rest == "/~" || strings.HasPrefix(rest, "/~/") {
		start, rest = ref.Home, rest[len("/~"):]
	}
	if len(text) == 1 && rest != "" {
		rest = strings.TrimSuffix("/"+path.Clean("."+rest), "/.")
	}
	return ref.Text{{Kind: start}}.Append(ref.Part{Value: rest}).Append(text[1:]...)
}

// command parses a program's path, or its bare name, which is left for PATH.
func (l *loader) command(n *node) ref.Text {
	head, _, _ := strings.Cut(n.str(), "${")
	if !strings.ContainsAny(head, `/\`) {
		text := l.text(n)
		l.checkDefault(n, text, `/\`)
		return text
	}
	return l.path(n)
}

// checkDefault refuses a path that may start with a default which is not
// absolute: hosts would use that as it is, from wherever they run. With marks,
// only a default that holds one of them is a path.
func (l *loader) checkDefault(n *node, text ref.Text, marks string) {
	if len(text) == 0 || text[0].Default == "" || absolute.MatchString(text[0].Default) {
		return
	}
	if fallback := text[0].Default; marks == "" || len(text) > 1 || strings.ContainsAny(fallback, marks) {
		l.fail(n, `the default %q starts a path, and "~/" and the manifest's folder do not work inside a reference; `+
			`make it absolute, or choose the path with a tag`, fallback)
	}
}

// fixed parses a path that a plan needs, and so cannot wait for a variable.
func (l *loader) fixed(n *node, parse func(*node) ref.Text) ref.Text {
	text := parse(n)
	if text.Has(ref.Env) {
		l.fail(n, `a reference is not allowed here; give a path from "~/" or from the manifest's folder`)
	}
	return text
}
