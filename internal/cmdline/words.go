package cmdline

import (
	"strconv"
	"time"

	"github.com/mcpform/mcpform/schema/ref"
)

// words is a command line that is being written. A flag without a value is left out.
type words []string

// raw adds a flag whose value needs no encoding.
func (w *words) raw(name, value string) {
	if value != "" {
		*w = append(*w, "--"+name, value)
	}
}

func (w *words) text(name string, value ref.Text) {
	if len(value) > 0 {
		w.raw(name, Encode(value))
	}
}

func (w *words) literal(name, value string) { w.text(name, ref.Plain(value)) }

func (w *words) pair(name, key string, value ref.Text) {
	w.raw(name, inertBefore(key, "=")+"="+Encode(value))
}

func (w *words) toggle(name string, on bool) {
	if on {
		*w = append(*w, "--"+name)
	}
}

func (w *words) timeout(name string, limit time.Duration) {
	if limit > 0 {
		w.raw(name, strconv.FormatInt(limit.Milliseconds(), 10))
	}
}

// endWith returns the line with the command after its flags.
func (w *words) endWith(command []ref.Text) []string {
	if len(command) > 0 {
		*w = append(*w, "--")
	}
	for _, word := range command {
		*w = append(*w, Encode(word))
	}
	return *w
}
