package bridge

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestEventsReadTheSameHoweverTheyAreCut(t *testing.T) {
	const text = "\ufeffdata: one\n\n: comment\n\nevent: ping\ndata: x\n\nretry: 250\nid: 7\nevent: message\ndata:two\ndata: lines\n\nretry: soon\ndata\n\nid: 8\ndata: cut\n"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			var got []string
			var at cursor
			err := newEvents(cut(strings.NewReader(strings.ReplaceAll(text, "\n", end))), &at).messages(func(data []byte) { got = append(got, string(data)) })
			if !errors.Is(err, io.EOF) || !slices.Equal(got, []string{"one", "two\nlines"}) || at != (cursor{"7", 250 * time.Millisecond}) {
				t.Errorf("%q: got %q at %v, %v", end, got, at, err)
			}
		}
	}
}

func TestEventOverTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	_, err := newEvents(strings.NewReader("data: "+strings.Repeat("x", maxMessage)+"\n\n"), &cursor{}).next()
	if !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
