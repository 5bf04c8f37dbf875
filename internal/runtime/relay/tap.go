package relay

import (
	"bytes"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// maxLine is how much of a line an observer's copy holds.
const maxLine = 2 << 20

// tap finds the messages in a stream, in bounded memory.
type tap struct {
	note    func(sighting)
	line    []byte
	outline *outline // takes over from line when that is full
}

func (t *tap) feed(chunk []byte, now time.Time) {
	for part := range bytes.Lines(chunk) {
		if t.outline == nil && len(t.line)+len(part) > maxLine {
			t.outline = new(outline)
			t.outline.add(t.line)
		}
		if t.outline != nil {
			t.outline.add(part)
		} else {
			t.line = append(t.line, part...)
		}
		if part[len(part)-1] == '\n' {
			t.endLine(now)
		}
	}
}

func (t *tap) endLine(now time.Time) {
	line, omitted := t.line, 0
	if t.outline != nil {
		line, omitted = t.outline.kept, t.outline.omitted
	}
	messages, _ := jsonrpc.Parse(string(line))
	for _, m := range messages {
		t.note(sighting{m, now, omitted / len(messages)})
	}
	t.line, t.outline = t.line[:0], nil
}

// outline shortens JSON as it streams by. It keeps a message's members and
// theirs, with deeper values emptied and long strings cut: enough to tell the
// id, the tool and the outcome, wherever in the message they stand.
type outline struct {
	kept    []byte
	omitted int

	depth, maxDepth   int
	inString, escaped bool
	stringLen         int
}

func (o *outline) add(p []byte) {
	for _, c := range p {
		if o.keeps(c) && len(o.kept) < maxLine {
			o.kept = append(o.kept, c)
		} else {
			o.omitted++
		}
	}
}

func (o *outline) keeps(c byte) bool {
	const maxString = 1024
	switch {
	case o.escaped:
		o.escaped = false // and it shares the fate of its backslash
	case c == '"':
		o.inString, o.stringLen = !o.inString, 0
	case o.inString:
		o.escaped = c == '\\'
		o.stringLen++
	case c == '{' || c == '[':
		if o.depth == 0 {
			o.maxDepth = 2
			if c == '[' {
				o.maxDepth++ // a batch
			}
		}
		o.depth++
		return o.depth <= o.maxDepth+1
	case c == '}' || c == ']':
		o.depth--
	}
	return o.depth <= o.maxDepth && o.stringLen <= maxString
}
