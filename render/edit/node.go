package edit

// layout is how a list or an object is written.
type layout uint8

const (
	flow   layout = iota // between brackets, with commas; scalars too
	block                // YAML: a member to a line, by indentation
	table                // TOML: statements anywhere in the file
	dotted               // TOML: dotted keys inside an inline table
	alias                // YAML: a reference to a value written elsewhere
)

// node is a value and the place where it is written.
type node struct {
	kind       Kind
	layout     layout
	text       string
	start, end int

	members []*member // what it means
	slots   []*member // what stands between start and end, in order
	unread  []byte    // JSON: the source, until the members are first needed
	spread  *spread   // set for the table and dotted layouts
	owner   *member   // YAML: the member whose value this is
	hazard  *hazard
}

// member is a field of an object, an item of a list, or a TOML statement.
type member struct {
	key string
	val *node // nil for a TOML header

	start  int
	keyEnd int // past the key and, in YAML, its colon or dash
	end    int // in a line-based layout, the end of its last line
	comma  int // where the comma after it stands, or 0

	path   []string  // TOML: the keys that lead from the slot's holder to val
	parts  []*member // TOML: the slots that write this member
	within *node     // the list item that this slot is, or is part of
}

// spread describes a TOML table that has no text of its own.
type spread struct {
	host *node    // whose slots write it
	keys []string // its name in a header, or in host if that is inline

	header  *member  // its own header
	lastKey *member  // the last key-value that adds to it from its own section
	prefix  []string // the dotted keys that lead from that section to it
	last    *member  // the last statement that is part of it
}

// hazard is a reason why a node cannot be edited safely.
type hazard struct {
	pos  int
	what string
	// shared means that removing or replacing what holds the node is unsafe too.
	shared bool
}

func (h *hazard) refuse(src []byte) error {
	return errorAt(src, h.pos, "cannot safely edit %s; write this part out in plain block style", h.what)
}

func (n *node) unset() bool { return n.kind == Absent || n.kind == Null }

func (n *node) collection() bool { return n.kind == List || n.kind == Object }

func (n *node) children() []*member {
	if n.unread != nil {
		ends, _ := scanJSON(n.unread, n.start)
		n.readJSONMembers(ends)
	}
	return n.members
}

// holder returns the node among whose slots the members of n are written.
func (n *node) holder() *node {
	if n.spread != nil {
		return n.spread.host
	}
	n.children()
	return n
}

// header returns the TOML header that opens n, or nil.
func (n *node) header() *member {
	if n.spread == nil {
		return nil
	}
	return n.spread.header
}

// ownSlots returns the slots that write m.
func (m *member) ownSlots() []*member {
	if m.parts != nil {
		return m.parts
	}
	return []*member{m}
}

// value returns what n means.
func (n *node) value() Value {
	v := Value{Kind: n.kind, Text: n.text}
	if n.unread != nil {
		readJSONValue(n.unread, n.start, &v)
	} else if n.collection() {
		fields := make([]Field, 0, 8)
		for _, m := range n.members {
			fields = append(fields, Field{m.key, m.val.value()})
		}
		v.fill(fields)
	}
	return v
}

// fill gives a list or an object its members. Of duplicate keys the last counts, as in hosts.
func (v *Value) fill(members []Field) {
	switch {
	case v.Kind == List:
		v.Items = make([]Value, len(members))
		for i := range members {
			v.Items[i] = members[i].Value
		}
	case len(members) > 0:
		v.Fields = make([]Field, 0, len(members))
		seen := make(map[string]int, len(members))
		for i := range members {
			if at, ok := seen[members[i].Key]; ok {
				v.Fields[at] = members[i]
			} else {
				seen[members[i].Key], v.Fields = len(v.Fields), append(v.Fields, members[i])
			}
		}
	}
}

func (n *node) means(v Value) bool { return n.value().Equal(v) }

// firstShared returns the first anchor, alias or merge key in n.
func (n *node) firstShared() *hazard {
	if n.hazard != nil && n.hazard.shared {
		return n.hazard
	}
	for _, s := range n.slots {
		if s.val == nil {
			continue
		}
		if h := s.val.firstShared(); h != nil {
			return h
		}
	}
	return nil
}

// closeFlow completes a member between the brackets of parent, once its value is
// read. It returns the position of the next member or the closing bracket.
func (m *member) closeFlow(src []byte, parent *node, skipTrivia func([]byte, int) int) int {
	m.end = m.val.end
	if parent.kind == List {
		m.within = m.val
	}
	pos := skipTrivia(src, m.end)
	if at(src, pos) != ',' {
		return pos
	}
	m.comma = pos
	return skipTrivia(src, pos+1)
}
