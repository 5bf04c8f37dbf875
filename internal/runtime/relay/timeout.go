package relay

import (
	"fmt"
	"io"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// limit starts the clock for req, if it is a tool call.
func (r *Relay) limit(req *request) {
	if req == nil || !req.call || r.opts.Timeout == 0 {
		return
	}
	req.timer.Store(time.AfterFunc(r.opts.Timeout-time.Since(req.start), func() { r.expire(req) }))
}

// expire fails a call that is still unanswered. It stays pending, so that a late reply is known.
func (r *Relay) expire(req *request) {
	first := r.end(req)
	if !first {
		return
	}
	r.called(req, time.Now(), 0, true)
	reason := fmt.Sprintf("Tool %q timed out after %d ms (the connector's timeoutMs in mcpform)",
		req.tool, r.opts.Timeout.Milliseconds())
	cancel := jsonrpc.Cancel(req.id, reason).Raw + "\n"
	// The cancellation goes first if it can, so that a retry cannot overtake it.
	select {
	case r.queue.lines <- cancel:
	default:
		defer r.queue.add(cancel)
	}
	r.say(jsonrpc.Failure(req.id, jsonrpc.CodeTimeout, reason), false)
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
		for line := range q.lines {
			if line == "" {
				return
			}
			_, _ = io.WriteString(to, line) // it is forgiving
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

// finish waits until all is written, for as long as a call may take.
func (q *queue) finish(limit time.Duration) {
	go q.add("")
	select {
	case <-q.done:
	case <-time.After(limit):
	}
}
