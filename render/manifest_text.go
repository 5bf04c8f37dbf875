package render

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema/ref"
)

var (
	// anyReference matches a reference in any host's spelling. Its groups are the
	// prefix, the name and the default of ${...}, and the name of the other forms.
	anyReference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{(env:)?([A-Za-z_]\w*)(:-[^${}]*)?\}|\{env:([A-Za-z_]\w*)\}|\B\$([A-Z_][A-Z0-9_]*)\b`)
	})
	// plainText matches what some hosts rewrite only by chance or refuse: a word,
	// which may be a variable's name, and a URL without TLS.
	plainText    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+$|^(?i:http)://[^$\x60{\\]*$`) })
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z0-9]+(_[A-Z0-9]+)+$`) })
	// hostFeature matches the part of a rewritten text that is safe to show.
	hostFeature = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$?\{(input|file|command|config):|\$\{(workspace[A-Za-z]+|userHome|pathSeparator)\}|\$\(`)
	})
)

// manifestText is the inverse of hostText. It also reads the references that a host
// expands but that mcpform would not write there, such as $NAME.
func (r *entryReader) manifestText(key, s string, field hosts.Field) ref.Text {
	var text ref.Text
	literal := func(s string) {
		rest := s
		if field == hosts.InCommand || field == hosts.InCwd {
			rest = strings.TrimPrefix(s, "~") // a manifest reads it as the host does
		}
		if r.rewrites(rest, field) && (!plainText().MatchString(s) || variableName().MatchString(s)) {
			what, ending := "text", map[byte]string{':': "...}", '(': "...)"}
			if feature := hostFeature().FindString(s); feature != "" {
				what = feature + ending[feature[len(feature)-1]]
			}
			r.fail(fmt.Sprintf("the host expands %s in its %s, in a way that a manifest cannot express", what, key))
		}
		text = text.Append(ref.Part{Value: s})
	}
	var references [][]int
	if strings.ContainsAny(s, "${") {
		references = anyReference().FindAllStringIndex(s, -1)
	}
	done := 0
	for _, at := range references {
		if part, ok := r.readReference(s[at[0]:at[1]], field); ok {
			literal(s[done:at[0]])
			text, done = append(text, part), at[1]
		}
	}
	literal(s[done:])
	return text
}

func (r *entryReader) readReference(s string, field hosts.Field) (ref.Part, bool) {
	vars := &r.dialect.Vars
	part, isVariable := parseAnyReference(s)
	if vars.In&field != 0 {
		spelling := strings.NewReplacer("NAME", part.Value, "DEFAULT", part.Default)
		switch s {
		case vars.Home:
			return ref.Part{Kind: ref.Home}, true
		case vars.Root:
			return ref.Part{Kind: ref.Root}, true
		case spelling.Replace(vars.Form), spelling.Replace(vars.DefaultForm):
			return part, true
		}
	}
	return part, isVariable && r.rewrites(s, field)
}

// parseAnyReference reads a match of anyReference. Not each is an environment
// variable: editors have their own, such as ${pathSeparator}.
func parseAnyReference(s string) (part ref.Part, isVariable bool) {
	m := anyReference().FindStringSubmatch(s)
	part = ref.Part{Kind: ref.Env, Value: m[2] + m[4] + m[5]}
	part.Default, part.HasDefault = strings.CutPrefix(m[3], ":-")
	return part, m[1]+m[4] != "" || part.Value == strings.ToUpper(part.Value)
}

// AsReferences reads the variables that are left as text in t, in any host's
// spelling, and also returns their names. It passes over those that isText picks.
func AsReferences(t ref.Text, isText func(name string) bool) (converted ref.Text, names []string) {
	for _, p := range t {
		if p.Kind != ref.Literal || !strings.ContainsAny(p.Value, "${") {
			converted = append(converted, p)
			continue
		}
		done := 0
		for _, at := range anyReference().FindAllStringIndex(p.Value, -1) {
			match := p.Value[at[0]:at[1]]
			part, isVariable := parseAnyReference(match)
			// A "$" without braces may as well be part of a password.
			// One letter is rather a template's own.
			isClear := strings.Contains(match, "{") && len(part.Value) > 1 || variableName().MatchString(part.Value)
			if isVariable && isClear && !isText(part.Value) {
				converted = converted.Append(ref.Part{Value: p.Value[done:at[0]]}, part)
				names, done = append(names, part.Value), at[1]
			}
		}
		converted = converted.Append(ref.Part{Value: p.Value[done:]})
	}
	return converted, names
}
