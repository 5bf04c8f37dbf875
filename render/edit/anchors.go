package edit

import "bytes"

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
