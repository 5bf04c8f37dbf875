package jsonrpc

import "bytes"

// LineWriter gathers a stream that comes in pieces of any size into lines.
type LineWriter struct {
	// OnLine gets each line that is not blank, without the space around it, and may keep it.
	OnLine  func([]byte)
	partial []byte
}

func (w *LineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, piece...)
		if piece[len(piece)-1] == '\n' {
			w.Flush()
		}
	}
	return len(p), nil
}

// Flush ends the line gathered so far.
func (w *LineWriter) Flush() {
	if line := bytes.TrimSpace(w.partial); len(line) > 0 {
		w.OnLine(line)
	}
	w.partial = nil
}
