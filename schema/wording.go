package schema

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/mcpform/mcpform/internal/suggest"
)

// otherNames explains fields that people bring from hosts' own formats.
var otherNames = map[string]string{
	"secretEnv":  `it is derived, so write "${secret:NAME}" in env instead`,
	"type":       `did you mean "transport"?`,
	"disabled":   `write "enabled: false" instead`,
	"mcpServers": `did you mean "connectors"? Each one's fields go under "server"`,
}

// unknownField gives the fix for a name that is none of fields, and the field that it seems to mean.
func unknownField(name string, fields []*outline) (fix, meant string) {
	known := names(fields)
	meant, isNear := suggest.Nearest(name, known)
	if fix, ok := otherNames[name]; ok && (slices.Contains(known, "transport") || slices.Contains(known, "connectors")) {
		return fix, meant
	}
	for _, field := range fields {
		if !isNear && named(field.allFields(), name) != nil {
			return fmt.Sprintf("move it under %q", field.name()), field.name()
		}
	}
	return suggest.Hint(name, known, "the fields here are "+quoteAll(known, "and")), meant
}

// otherBranch words the fault of a field of n that only another branch of union has.
func otherBranch(n *node, name string, union *outline) string {
	i := slices.IndexFunc(union.branches(), func(branch *outline) bool { return named(branch.fields(), name) != nil })
	tag := named(union.branches()[i].fields(), union.tag())
	return fmt.Sprintf("%q is only for %s %s, not %q; remove it or change the %[2]s",
		name, tag.name(), quoteAll(tag.choices(), "or"), n.field(tag.name()).str())
}

func wrongValue(n *node, o *outline) string {
	text, _ := unmark(n.text)
	words := strings.Fields(text)
	isProgram := o.name() == "command" || o.name() == "launcher"
	switch {
	case n.kind == cue.ListKind:
		return "the list must not be empty"
	case strings.ContainsRune(n.text, 0):
		return "holds a NUL character, which no program can be given; remove it"
	case isProgram && len(words) > 1 && !strings.ContainsAny(words[0], `/\`):
		return fmt.Sprintf("%q is a whole command line, but no shell runs it; give %q alone, and [%s] as its arguments",
			text, words[0], quoteAll(words[1:], ""))
	}
	return notValid(n, o.wanted(), o.choices())
}

func notValid(n *node, wanted string, choices []string) string {
	return fmt.Sprintf("%s is not valid; %s", n.spelled(), suggest.Hint(n.text, choices, "want "+wanted))
}

// wrongKind shows the right spelling of a value that is only of the wrong kind.
func wrongKind(n *node, o *outline) string {
	cause := fmt.Sprintf("want %s, not %s", o.wanted(), n.spelled())
	_, err := strconv.Atoi(n.text)
	switch want := o.value.IncompleteKind(); {
	case n.kind == cue.NullKind:
		return cause + "; give it a value or remove it"
	case want == cue.StringKind && n.kind == cue.BytesKind:
		return cause + "; use double quotes"
	case want == cue.StringKind && n.text != "":
		return fmt.Sprintf("%s; write %q", cause, n.text)
	case want == cue.ListKind && n.kind == cue.StringKind:
		return fmt.Sprintf("%s; write [%s]", cause, quoteAll(strings.Fields(n.text), ""))
	case want == cue.IntKind && err == nil, want == cue.BoolKind && (n.text == "true" || n.text == "false"):
		return cause + "; remove the quotes"
	}
	return cause
}

// wanted says in words what o allows.
func (o *outline) wanted() string {
	switch kind := o.value.IncompleteKind(); {
	case kind == cue.ListKind:
		return "a list such as [...]"
	case kind == cue.StructKind:
		return "a struct such as {...}"
	case o.want != "":
		return o.want
	case kind == cue.BoolKind:
		return "true or false"
	case len(o.choices()) > 0:
		return quoteAll(o.choices(), "or")
	default:
		return "a " + kind.String()
	}
}

// asWritten gives a number its text in the file, since YAML reads 010 as 8.
func (l *loader) asWritten(n *node) *node {
	at := n.value.Pos().Position()
	source := l.sources[at.Filename]
	if n.kind&cue.NumberKind == 0 || !strings.Contains(filepath.Ext(at.Filename), "y") || at.Offset >= len(source) {
		return n
	}
	written := *n
	// A value's position may be that of its key.
	if m := regexp.MustCompile(`^(?:[^:\s,\]]+:[ \t]+)?([-+.\d][\w.+-]*)`).FindSubmatch(source[at.Offset:]); m != nil {
		written.text = string(m[1])
	}
	return &written
}

func (n *node) spelled() string {
	switch n.kind {
	case cue.StringKind:
		return fmt.Sprintf("%.80q", n.text)
	case cue.ListKind, cue.StructKind:
		return "a " + n.kind.String()
	}
	return n.text
}

// quoteAll lists words in quotes, with an optional conjunction before the last.
func quoteAll(words []string, conjunction string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	last := len(quoted) - 1
	if last < 1 || conjunction == "" {
		return strings.Join(quoted, ", ")
	}
	return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
}
