package edit

import (
	"bytes"
	"cmp"
	"slices"
)

// revival is a restored entry: it has its old value, and waits for its old text.
type revival struct {
	runs   [][]*member
	pieces []piece
}

// restoreText gives restored entries their old text: in their old places if all
// their neighbours are as they were, and else where they now stand. If the text
// no longer fits the file, they keep just their values.
func (d *Document) restoreText(before *Document, batches []*batch) *Document {
	var orders []*order
	revivals := map[*order][]revival{}
	for _, b := range batches {
		l, err := d.list(b.Container)
		if err != nil || l.node.hazard != nil {
			continue
		}
		for _, op := range b.ops {
			found := l.byName[op.Name]
			if op.Restore == nil || len(op.Restore.Pieces) == 0 || len(found) != 1 {
				continue
			}
			o := d.order(l.node.holder())
			if revivals[o] == nil {
				orders = append(orders, o)
			}
			revivals[o] = append(revivals[o], revival{o.runs(found[0]), op.Restore.piecesFor(before.onlyLineEnd())})
		}
		if header := l.node.header(); header != nil && !before.hasHeader(b.Container) {
			// It was added to hold an entry that is not a table. It goes again,
			// unless the old text stood under it.
			o := d.order(l.node.holder())
			under := func(r revival) bool { return len(r.pieces) > 0 && r.pieces[0].Prev == o.id(o.index[header]) }
			if revivals[o] != nil && !slices.ContainsFunc(revivals[o], under) {
				revivals[o] = append(revivals[o], revival{runs: [][]*member{{header}}})
			}
		}
	}
	for _, move := range []bool{true, false} {
		next, err := d.edit(func(e *editor) {
			for _, o := range orders {
				if move {
					e.putBack(o, revivals[o])
				} else {
					e.overwrite(revivals[o])
				}
			}
		})
		if err == nil && (next == d || verify(d, next, batches) == nil) {
			return next
		}
	}
	return d
}

func (d *Document) hasHeader(c Container) bool {
	l, err := d.list(c)
	return err == nil && l.node.header() != nil
}

// piecesFor follows a file that has since been converted between LF and CRLF.
func (s *Snapshot) piecesFor(now string) []piece {
	if s.LineEnd == "" || now == "" || now == s.LineEnd {
		return s.Pieces
	}
	pieces := slices.Clone(s.Pieces)
	for i := range pieces {
		for _, text := range []*[]byte{&pieces[i].Before, &pieces[i].Text, &pieces[i].After} {
			*text = bytes.ReplaceAll(*text, []byte(s.LineEnd), []byte(now))
		}
	}
	return pieces
}

// overwrite replaces entries with their old text where they stand.
func (e *editor) overwrite(revivals []revival) {
	for _, r := range revivals {
		texts := make([][]byte, len(r.pieces))
		for i, p := range r.pieces {
			texts[i] = p.Text
		}
		if len(r.runs) == 1 && len(texts) > 1 {
			lineEnd := cmp.Or(e.onlyLineEnd(), "\n")
			texts = [][]byte{bytes.Join(texts, []byte(lineEnd+lineEnd))}
		}
		if len(r.runs) != len(texts) {
			continue
		}
		for i, run := range r.runs {
			e.splices = append(e.splices, splice{span{run[0].start, run[len(run)-1].end}, string(texts[i])})
		}
	}
}

// gap is the room between two slots that are not being restored.
type gap struct {
	span
	next string      // the id of the slot after it
	runs [][]*member // what restored entries now have in it
}

// putBack rewrites the gaps in which the entries stood. If one of those gaps
// is gone or its comments have changed, it overwrites the entries where they stand.
func (e *editor) putBack(o *order, revivals []revival) {
	runs, after, lasts := map[*member][]*member{}, map[string]piece{}, map[string]bool{}
	var pieces []piece
	for _, r := range revivals {
		for _, run := range r.runs {
			runs[run[0]] = run
		}
		for _, p := range r.pieces {
			pieces, after[p.Prev], lasts[p.Last] = append(pieces, p), p, true
		}
	}
	gaps := o.gaps(runs)
	var splices []splice
	placed := 0
	for _, first := range pieces {
		if lasts[first.Prev] {
			continue
		}
		chain := []piece{first}
		for p, ok := after[first.Last]; ok && len(chain) < len(pieces); p, ok = after[p.Last] {
			chain = append(chain, p)
		}
		text, fits := e.refill(gaps[first.Prev], chain)
		if !fits {
			e.overwrite(revivals)
			return
		}
		splices, placed = append(splices, splice{gaps[first.Prev].span, text}), placed+len(chain)
		delete(gaps, first.Prev)
	}
	if placed != len(pieces) {
		e.overwrite(revivals)
		return
	}
	e.splices = append(e.splices, splices...)
	leftover := &change{node: o.node, kind: o.node.kind}
	for _, g := range gaps {
		for _, run := range g.runs {
			leftover.remove = append(leftover.remove, &member{parts: run})
		}
	}
	if len(leftover.remove) > 0 {
		e.queue(leftover)
	}
}

// gaps returns the gaps around runs, by the id of the slot before each.
func (o *order) gaps(runs map[*member][]*member) map[string]*gap {
	gaps, slots := map[string]*gap{}, o.node.slots
	for i := 0; i <= len(slots); i++ {
		g := &gap{span: span{start: o.endOf(i - 1)}}
		gaps[o.id(i-1)] = g
		for i < len(slots) && runs[slots[i]] != nil {
			g.runs = append(g.runs, runs[slots[i]])
			i += len(runs[slots[i]])
		}
		g.end, g.next = o.startOf(i), o.id(i)
	}
	return gaps
}

// refill returns the old text of a gap, if writing it would neither lose a new
// comment nor bring back a deleted one.
func (e *editor) refill(g *gap, chain []piece) (string, bool) {
	last := chain[len(chain)-1]
	if g == nil || g.next != last.Next {
		return "", false
	}
	indent, wasOwnLine := ownIndent(last.After, len(last.After))
	now, ownLine := ownIndent(e.src, g.end)
	if g.next != "" && ownLine && wasOwnLine && now != indent && bytes.Contains(last.After, []byte("\n")) {
		return "", false // the neighbour has been reindented
	}
	var old []byte
	var oldComments []span
	for _, p := range append(chain, piece{Before: last.After}) {
		old = append(old, p.Before...)
		oldComments = slices.AppendSeq(oldComments, comments(old, len(old)-len(p.Before), len(old)))
		old = append(old, p.Text...)
	}
	newComments := commentsAround(e.src, g.span, slices.Values(g.runs))
	return string(old), containsAll(old, e.src, newComments) && containsAll(e.src[g.start:g.end], old, oldComments)
}

// containsAll reports whether text holds the given parts of src, in order.
func containsAll(text, src []byte, parts []span) bool {
	for _, part := range parts {
		_, rest, found := bytes.Cut(text, bytes.TrimRight(src[part.start:part.end], whitespace))
		if !found {
			return false
		}
		text = rest
	}
	return true
}
