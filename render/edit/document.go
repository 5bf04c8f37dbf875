// Package edit changes named entries in JSON, JSONC, TOML and YAML documents by
// splicing bytes, so that everything else in the file stays as it was.
package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Format is a document's syntax.
type Format string

// The formats.
const (
	JSON  Format = "json"
	JSONC Format = "jsonc" // JSON with comments and trailing commas
	TOML  Format = "toml"
	YAML  Format = "yaml"
)

// The limits on a document.
const (
	MaxSize  = 256 << 20 // bytes
	MaxDepth = 200       // levels of nested lists and objects
	// MaxValues counts all of a TOML or YAML file. Of JSON it counts only what is asked for.
	MaxValues = 500_000
)

const byteOrderMark = "\xef\xbb\xbf"

// Document is a parsed file. Its content never changes, but it reads lazily, so
// it is not safe for concurrent use.
type Document struct {
	format Format
	syntax syntax
	data   []byte
	src    []byte // data without its byte order mark; nodes hold offsets into it
	bom    int    // the length of that mark
	root   *node

	// passes leads back through every edit that made the document, and undo through its last Apply.
	passes, undo [][]removal

	listings  map[string]*listing
	orders    map[*node]*order
	lineEnd   *string
	bookmarks bookmarks
}

// syntax is what the shared logic needs from a format.
type syntax interface {
	// parse returns the root, which is Absent if src holds no value.
	parse(src []byte) (*node, error)
	// patchable reports whether n can become want by changes to its members.
	patchable(e *editor, n *node, want Value) bool
	// replace rewrites the value of m, a member of parent.
	replace(e *editor, parent *node, m *member, to item)
	// change adds and removes members.
	change(e *editor, c *change)
}

// Parse reads a document, which keeps data: do not change it afterwards. Data
// that is empty, blank or only comments is an empty document.
func Parse(format Format, data []byte) (*Document, error) {
	d := &Document{format: format, data: data, listings: map[string]*listing{}, orders: map[*node]*order{}}
	d.src = bytes.TrimPrefix(data, []byte(byteOrderMark))
	d.bom = len(data) - len(d.src)
	d.bookmarks.members = map[int]*cursor{}
	switch format {
	case JSON, JSONC:
		d.syntax = &jsonSyntax{strict: format == JSON}
	case TOML:
		d.syntax = tomlSyntax{}
	case YAML:
		d.syntax = &yamlSyntax{}
	default:
		return nil, fmt.Errorf("unknown format %q", format)
	}
	if len(data) > MaxSize {
		return nil, errorAt(nil, 0, "the file is larger than the limit of %d MB", MaxSize>>20)
	}
	head := string(data[:min(2, len(data))])
	if head == "\xff\xfe" || head == "\xfe\xff" || strings.Contains(head, "\x00") {
		return nil, errorAt(nil, 0, "the file is UTF-16 or binary; save it as UTF-8")
	}
	root, err := d.syntax.parse(d.src)
	if err != nil {
		return nil, explainConflict(d.src, err)
	}
	d.root = root
	return d, nil
}

// Bytes returns the document's text. Do not change it.
func (d *Document) Bytes() []byte { return d.data }

// Container says where a document keeps a set of named entries.
type Container struct {
	// Path holds literal keys: "amp.mcpServers" is one key.
	Path []string
	// NameOf is nil for a map keyed by name. Otherwise the container is a list
	// and NameOf names its items; one named "" is left alone and not listed.
	// Use the same function for a path throughout the life of a Document.
	NameOf func(Value) string
	// Requires holds top-level keys that are added, if they are missing, when the
	// container is created. They count as scaffolding.
	Requires []Field
}

func (c Container) kind() Kind {
	if c.NameOf != nil {
		return List
	}
	return Object
}

func (c Container) name(m *member) string {
	if c.NameOf != nil {
		return c.NameOf(m.val.value())
	}
	return m.key
}

// Entry is a named member of a [Container].
type Entry struct {
	Name  string
	Value Value
	Line  int
}

// Entries lists a container's entries in file order, and none if it is missing
// or null. A name that the file holds twice is listed twice.
func (d *Document) Entries(c Container) ([]Entry, error) {
	l, err := d.list(c)
	if err != nil {
		return nil, err
	}
	entries := slices.Grow([]Entry(nil), len(l.node.children()))
	pos, line := 0, 1
	for _, m := range l.node.children() {
		name := c.name(m)
		if name == "" && c.NameOf != nil {
			continue
		}
		if m.start < pos { // merged in from an earlier YAML anchor
			pos, line = 0, 1
		}
		line += bytes.Count(d.src[pos:m.start], []byte("\n"))
		pos = m.start
		entries = append(entries, Entry{name, m.val.value(), line})
	}
	return entries, nil
}

// Get returns the value at path, which is Absent if a key is missing.
func (d *Document) Get(path ...string) (Value, error) {
	trail, err := d.follow(path)
	if err != nil || len(trail) <= len(path) {
		return Value{}, err
	}
	n := trail[len(path)].val
	if err := d.checkCount(n, MaxDepth); err != nil {
		return Value{}, err
	}
	return n.value(), nil
}

// follow returns the root and then the members along path, as far as they exist.
func (d *Document) follow(path []string) ([]*member, error) {
	trail := []*member{{val: d.root, start: d.root.start, end: d.root.end}}
	for i, key := range path {
		n := trail[i].val
		if err := d.expect(n, Object, path[:i]); err != nil {
			return nil, err
		}
		if err := d.checkCount(n, 1); err != nil {
			return nil, err
		}
		var found *member
		for _, m := range n.children() {
			if m.key != key {
				continue
			}
			if found != nil {
				return nil, duplicate(d.src, key, found, m)
			}
			found = m
		}
		if found == nil {
			break
		}
		trail = append(trail, found)
	}
	return trail, nil
}

func (d *Document) expect(n *node, kind Kind, path []string) error {
	if n.kind == kind || n.unset() {
		return nil
	}
	what := "the top level"
	if len(path) > 0 {
		what = fmt.Sprintf("%q", strings.Join(path, "."))
	}
	names := [...]string{Bool: "a boolean", Number: "a number", String: "a string", List: "a list", Object: "a map"}
	return errorAt(d.src, n.start, "%s is %s, but must be %s", what, names[n.kind], names[kind])
}

// listing is a container as found in one document.
type listing struct {
	trail  []*member
	node   *node // Absent if the container is missing
	byName map[string][]*member
}

func (d *Document) list(c Container) (*listing, error) {
	id := pathID(c.Path)
	if l := d.listings[id]; l != nil && l.node.kind == c.kind() {
		return l, nil
	}
	trail, err := d.follow(c.Path)
	if err != nil {
		return nil, err
	}
	l := &listing{trail: trail, node: &node{}}
	if len(trail) > len(c.Path) {
		l.node = trail[len(c.Path)].val
	}
	if err := d.expect(l.node, c.kind(), c.Path); err != nil {
		return nil, err
	}
	if err := d.checkCount(l.node, MaxDepth); err != nil {
		return nil, err
	}
	l.byName = make(map[string][]*member, len(l.node.children()))
	for _, m := range l.node.children() {
		if name := c.name(m); name != "" || c.NameOf == nil {
			l.byName[name] = append(l.byName[name], m)
		}
	}
	d.listings[id] = l
	return l, nil
}

// find returns the one entry of that name, or nil.
func (l *listing) find(src []byte, name string) (*member, error) {
	switch found := l.byName[name]; len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	default:
		return nil, duplicate(src, name, found[0], found[1])
	}
}

// Marshal returns a fresh document that holds just these entries.
func Marshal(format Format, c Container, entries []Entry) ([]byte, error) {
	d, err := Parse(format, nil)
	if err != nil {
		return nil, err
	}
	ops := make([]Op, len(entries))
	for i, entry := range entries {
		ops[i] = Op{Container: c, Name: entry.Name, Value: entry.Value}
	}
	if len(ops) > 0 {
		d, _, err = d.Apply(ops, "")
	} else {
		d, err = d.create(c, nil, marks{})
	}
	if err != nil {
		return nil, err
	}
	return d.data, nil
}
