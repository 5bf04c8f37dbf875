package edit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Undo takes back a whole [Document.Apply] to the byte, as long as the file is
// still as that left it. It holds the text that was removed, credentials included.
type Undo struct {
	// Of is the hash of the text that it fits.
	Of string `json:"of"`
	// Passes are in the order in which they were made, so the last is undone first.
	Passes [][]removal `json:"passes"`
}

// removal says that Text stood where the bytes From up to To now are.
type removal struct {
	From int    `json:"from"`
	To   int    `json:"to"`
	Text []byte `json:"text,omitempty"`
}

// Undo returns the way back from the Apply that made d, to be put into one of the
// snapshots from before it. They alone cannot tell where the keys around their entries stood.
func (d *Document) Undo() *Undo {
	if d.undo == nil {
		return nil
	}
	return &Undo{Of: hash(d.data), Passes: d.undo}
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// undone returns the text that an op's Undo gives. It is nil unless that text
// fits, and means just what the batches ask for.
func (d *Document) undone(ops []Op, batches []*batch) *Document {
	i := slices.IndexFunc(ops, func(op Op) bool { return op.Restore != nil && op.Restore.Undo != nil })
	if i < 0 || ops[i].Restore.Undo.Of != hash(d.data) {
		return nil
	}
	old := d
	for _, pass := range slices.Backward(ops[i].Restore.Undo.Passes) {
		earlier, err := old.edit(func(e *editor) { e.reinsert(pass) })
		if err != nil {
			return nil
		}
		old = earlier
	}
	if verify(d, old, batches) != nil {
		return nil
	}
	return old
}

func (e *editor) reinsert(pass []removal) {
	for _, r := range pass {
		if r.From < 0 || r.To < r.From || r.To > len(e.src) {
			e.err = errorAt(e.src, 0, "the history does not fit the file")
		}
		e.splices = append(e.splices, splice{span{r.From, r.To}, string(r.Text)})
	}
}

// Anchor is one place in two versions of a text.
type Anchor struct{ Old, New int }

// anchorMargin is how many untouched lines an anchor has on either side.
const anchorMargin = 100

// stretch is a range of the old text that no edit has touched, and where it now starts.
type stretch struct{ old, now, length int }

// Anchors returns, in order, a line from the middle of each long stretch that the
// Apply which made d left alone. A diff can be taken piece by piece between them,
// and so need not look at what lies between two distant changes.
func (d *Document) Anchors() []Anchor {
	kept := []stretch{{length: MaxSize}}
	for _, pass := range d.undo {
		kept = untouched(kept, pass)
	}
	var anchors []Anchor
	lineBreak := []byte("\n")
	for _, s := range kept {
		text := d.src[s.now:min(len(d.src), s.now+s.length)]
		middle := lineStart(text, len(text)/2)
		if min(bytes.Count(text[:middle], lineBreak), bytes.Count(text[middle:], lineBreak)) > anchorMargin {
			anchors = append(anchors, Anchor{Old: d.bom + s.old + middle, New: d.bom + s.now + middle})
		}
	}
	return anchors
}

// untouched returns the parts of kept that one pass did not touch, but for those too short to hold an anchor.
func untouched(kept []stretch, pass []removal) []stretch {
	var left []stretch
	// from is where the last change ended in the text before the pass, and shift how far the rest has moved.
	from, shift := 0, 0
	keepUpTo := func(to int) {
		if to-from <= anchorMargin {
			return
		}
		for _, s := range kept {
			if start, end := max(from, s.now), min(to, s.now+s.length); end-start > anchorMargin {
				left = append(left, stretch{old: s.old + start - s.now, now: start + shift, length: end - start})
			}
		}
	}
	for _, r := range pass {
		keepUpTo(r.From - shift)
		from = r.From - shift + len(r.Text)
		shift = r.To - from
	}
	keepUpTo(2 * MaxSize)
	return left
}
