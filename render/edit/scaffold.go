package edit

import (
	"net/url"
	"slices"
	"strings"
)

// Scaffold records what had to be added to a file, or rewritten, to hold entries,
// so that removing them gives back the original bytes. It is opaque ASCII
// without whitespace; "" is none. Parts that make no sense are ignored, and the
// rest only ever removes or rewrites what is empty on the path of an op's
// container, or a key that the container requires.
type Scaffold string

// The kinds of mark. These words are stored.
const (
	markMade  = "made"  // the list or object at the path was missing
	markWas   = "was"   // it was empty or null, in the spelling that the mark holds
	markNeeds = "needs" // the path is a top-level key that was added, then the one it serves
)

// marks is a parsed Scaffold, such as "made/hooks/Stop,was/hooks=null". A key is a kind and a [pathID].
type marks map[string]string

func pathID(path []string) string {
	var id strings.Builder
	for _, key := range path {
		id.WriteString("/" + url.QueryEscape(key))
	}
	return id.String()
}

func (s Scaffold) marks() marks {
	built := marks{}
	for part := range strings.SplitSeq(string(s), ",") {
		head, escaped, _ := strings.Cut(part, "=")
		kind, _, _ := strings.Cut(head, "/")
		blank, err := url.QueryUnescape(escaped)
		printable := !strings.ContainsFunc(head, func(r rune) bool { return r <= ' ' || r > '~' })
		known := kind == markWas && isBlank(blank) || (kind == markMade || kind == markNeeds) && blank == ""
		if err == nil && printable && known {
			built[head] = blank
		}
	}
	return built
}

// isBlank reports whether text writes nothing but an empty value.
func isBlank(text string) bool {
	text = strings.Trim(text, whitespace)
	if len(text) > 1 && strings.Trim(text[1:len(text)-1], whitespace) == "" {
		text = text[:1] + text[len(text)-1:]
	}
	return slices.Contains([]string{"", "{}", "[]", "null", "Null", "NULL", "~"}, text)
}

func (built marks) scaffold() Scaffold {
	parts := make([]string, 0, len(built))
	for head, blank := range built {
		if blank != "" {
			blank = "=" + url.QueryEscape(blank)
		}
		parts = append(parts, head+blank)
	}
	slices.Sort(parts)
	return Scaffold(strings.Join(parts, ","))
}

// under reports whether a mark of that kind lies at or below a top-level key.
func (built marks) under(kind, key string) bool {
	top := kind + pathID([]string{key}) + "/"
	for head := range built {
		if strings.HasPrefix(head+"/", top) {
			return true
		}
	}
	return false
}

// dismantle removes the scaffolding that has become empty, from the inside out.
func (d *Document) dismantle(batches []*batch, built marks) (*Document, error) {
	var err error
	for _, b := range batches {
		for depth := len(b.Path); depth > 0; depth-- {
			d, err = d.dismantleAt(b.Path[:depth], built)
			if err != nil {
				return nil, err
			}
		}
	}
	for _, b := range batches {
		if len(b.Path) == 0 || built.under(markMade, b.Path[0]) || built.under(markWas, b.Path[0]) {
			continue
		}
		for _, f := range b.Requires {
			d, err = d.dropRequired(f, b.Path[0], built)
			if err != nil {
				return nil, err
			}
		}
	}
	if len(batches) == 0 {
		return d, nil
	}
	return d.dismantleAt(nil, built)
}

func (d *Document) dismantleAt(path []string, built marks) (*Document, error) {
	trail, err := d.follow(path)
	if err != nil {
		return nil, err
	}
	m, exists := trail[len(trail)-1], len(trail) > len(path)
	if n := m.val; exists && (len(n.children()) > 0 || !n.collection() && !n.unset()) {
		return d, nil
	}
	id := pathID(path)
	_, ours := built[markMade+id]
	delete(built, markMade+id)
	delete(built, markWas+id)
	switch {
	case !ours || !exists || m.val.kind == Absent || m.val.spread != nil && m.val.spread.header == nil:
		return d, nil
	case slices.ContainsFunc(d.Tokens(d.bom+m.start, d.bom+m.end), func(t Token) bool { return t.Comment }),
		m.val.hazard != nil:
		return d, nil // someone has made it their own
	case len(path) > 0:
		return d.removeLast(path, trail, built)
	}
	if _, ownLine := ownIndent(d.src, m.start); !ownLine || lineEnd(d.src, m.end) != m.end {
		return d, nil
	}
	return d.edit(func(e *editor) { e.cutLines(m.start, m.end, false) })
}

// removeLast removes the member at the end of trail, unless that is not safe.
func (d *Document) removeLast(path []string, trail []*member, built marks) (*Document, error) {
	if slices.ContainsFunc(trail, func(m *member) bool { return m.val.hazard != nil }) {
		return d, nil
	}
	parent := trail[len(path)-1].val
	return d.changeAt(path[:len(path)-1], &change{node: parent, kind: Object, remove: trail[len(path):]}, built)
}

func (d *Document) dropRequired(f Field, serves string, built marks) (*Document, error) {
	key := markNeeds + pathID([]string{f.Key, serves})
	if _, ours := built[key]; !ours {
		return d, nil
	}
	delete(built, key)
	path := []string{f.Key}
	trail, err := d.follow(path)
	if err != nil || built.under(markNeeds, f.Key) || len(trail) == 1 || !trail[1].val.means(f.Value) {
		return d, err
	}
	return d.removeLast(path, trail, built)
}
