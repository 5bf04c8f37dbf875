package relay

import (
	"fmt"
	"io"
	"time"
)

// limit starts the clock for req, if it is a tool call.
func (r *Relay) limit(req *request) {
	if req == nil || !req.call || r.opts.Timeout == 0 {
		return
	}
	r.pending.expireAfter(req, r.opts.Timeout-time.Since(req.start), func() {
		r.called(req, time.Now(), 0, true)
		reason := fmt.Sprintf("Tool %q timed out after %d ms (the connector's timeoutMs in mcpform)", req.tool, r.opts.Timeout.Milliseconds())
		cancel := `{"jsonrpc":"2.0","method":"` + methodCancel + `","params":{"requestId":` + req.rawID + `,"reason":` + quote(reason) + "}}\n"
		// The cancellation goes first if it can, so that a retry cannot overtake it.
		queued := r.queue.tryAdd(cancel)
		_ = r.tellHost(errorReply(req.rawID, codeTimeout, reason) + "\n") // a host that is gone ends its input too
		if !queued {
			r.queue.add(cancel)
		}
	})
}

// queue writes lines in the background. Calls to a server that has stopped
// reading must still be read from the host, or they would never time out.
type queue struct {
	lines chan string // "" ends it
	done  chan struct{}
}

func newQueue(to io.Writer) *queue {
	q := &queue{lines: make(chan string, 1024), done: make(chan struct{})}
	go func() {
		defer close(q.done)
		for line := <-q.lines; line != ""; line = <-q.lines {
			if _, err := io.WriteString(to, line); err != nil {
				return
			}
		}
	}()
	return q
}

func (q *queue) add(line string) {
	select {
	case q.lines <- line:
	case <-q.done:
	}
}

func (q *queue) tryAdd(line string) bool {
	select {
	case q.lines <- line:
		return true
	default:
		return false
	}
}

// finish waits until all is written, for as long as a call may take.
func (q *queue) finish(limit time.Duration) {
	go q.add("")
	select {
	case <-q.done:
	case <-time.After(limit):
	}
}
