package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// errGone means that the session is over, and that the message may be sent in
	// a new one: it has not left, or it is no tool call.
	errGone = errors.New("the server keeps ending the session")
	// errBroken means that the server may have acted on the message.
	errBroken = errors.New("the connection broke before the server answered")
	errSilent = errors.New("the server did not answer in time")
)

// broken wraps the fault that ended a connection.
func broken(err error) error { return fmt.Errorf("%w: %w", errBroken, err) }

// outgoing is a message for the server. The functions are set for a request.
type outgoing struct {
	*message
	// sent is called once a later message can no longer jump ahead on a
	// connection that they share.
	sent   func()
	answer func(*message)
}

// session is one transport's side of a link.
type session interface {
	// send returns once a request is answered, or another message accepted.
	send(ctx context.Context, out outgoing) error
	// canLapse reports whether the server may stop taking the session or its token without a word.
	canLapse() bool
	// goodbye tells the server that the session is no longer needed.
	goodbye(ctx context.Context)
}

// link is one session with the server.
type link struct {
	session
	conn *Conn
	ctx  context.Context // ends with the session
	end  context.CancelCauseFunc
	// lastUsed is when the latest request left, in Unix nanoseconds.
	lastUsed atomic.Int64
}

// receive takes a frame from the server. Answers go to the given function, and
// everything else to the host.
func (l *link) receive(frame []byte, answer func(*message)) error {
	messages, err := parse(frame)
	if err != nil {
		return fmt.Errorf("the server sent %w", err)
	}
	for _, m := range messages {
		if m.isAnswer() {
			answer(m)
		} else {
			l.conn.fromServer(l, m)
		}
	}
	return nil
}

// receiveOrSkip is receive for a stream, which one bad frame should not end.
func (l *link) receiveOrSkip(frame []byte, answer func(*message)) {
	if err := l.receive(frame, answer); err != nil {
		l.conn.warn("skipped a message", err)
	}
}

// close ends the session from our side.
func (l *link) close() {
	if l.ctx.Err() == nil {
		ctx, cancel := context.WithTimeout(l.ctx, closeTimeout)
		defer cancel()
		l.goodbye(ctx)
	}
	l.end(errBroken)
}

// linker keeps a session going.
type linker struct {
	conn *Conn
	dial func(context.Context, *link) (session, error)

	dialing sync.Mutex
	current atomic.Pointer[link]
	// failures counts failed attempts. A request that waited through one shares
	// its error, so that a queue does not sit out one timeout each.
	failures atomic.Int64
	lastErr  error

	mu sync.Mutex
	// setup is what the host sent to bring the session to its present state.
	setup []*message
}

func (k *linker) live() *link {
	if l := k.current.Load(); l != nil && l.ctx.Err() == nil {
		return l
	}
	return nil
}

// send sends a request, in a new session if the present one turns out to be over.
func (k *linker) send(ctx context.Context, out outgoing, failures int64) error {
	for again := false; ; again = true {
		l, err := k.connect(ctx, failures)
		if err != nil {
			return err
		}
		if err := l.request(ctx, out); again || !errors.Is(err, errGone) {
			return err
		}
		l.end(errBroken)
	}
}

func (k *linker) connect(ctx context.Context, failures int64) (*link, error) {
	k.dialing.Lock()
	defer k.dialing.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if l := k.live(); l != nil {
		return l, nil
	}
	if k.failures.Load() > failures {
		return nil, k.lastErr
	}
	l := &link{conn: k.conn}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	context.AfterFunc(l.ctx, func() { k.conn.withdraw(l) })
	if err := within(ctx, handshakeTimeout, func(ctx context.Context) error { return k.start(ctx, l) }); err != nil {
		l.end(errBroken)
		// Only the text: the request that waits for this session was never sent.
		err = errors.New(err.Error())
		if !errors.Is(ctx.Err(), context.Canceled) {
			k.lastErr = err
			k.failures.Add(1)
		}
		return nil, err
	}
	l.lastUsed.Store(time.Now().UnixNano())
	k.current.Store(l)
	return l, nil
}

// start dials and repeats the host's setup, keeping the answers from the host.
func (k *linker) start(ctx context.Context, l *link) (err error) {
	if l.session, err = k.dial(ctx, l); err != nil {
		return err
	}
	k.mu.Lock()
	setup := slices.Clone(k.setup)
	k.mu.Unlock()
	for i, m := range setup {
		if !m.isRequest() {
			err = l.send(ctx, outgoing{message: m})
		} else if answer, failed := ask(ctx, l, request(fmt.Appendf(nil, `"mcpform-%d"`, i), m.Method, m.Params)); failed != nil {
			err = failed
		} else if answer.failed() && m.Method == methodInitialize {
			err = fmt.Errorf("the server refused a new session: %s", answer.Error)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ask sends a request of the bridge's own.
func ask(ctx context.Context, s session, m *message) (*message, error) {
	var answer atomic.Pointer[message]
	err := s.send(ctx, outgoing{message: m, sent: func() {}, answer: answer.Store})
	return answer.Load(), err
}

// remember notes a message that the server accepted, if it changes the session.
func (k *linker) remember(m *message) {
	k.mu.Lock()
	defer k.mu.Unlock()
	forget := func(method string) {
		uri := m.params().URI
		k.setup = slices.DeleteFunc(k.setup, func(old *message) bool { return old.Method == method && old.params().URI == uri })
	}
	switch m.Method {
	case methodInitialize:
		k.setup = []*message{m}
	case methodInitialized, "logging/setLevel", "resources/subscribe":
		if len(k.setup) > 0 {
			forget(m.Method)
			k.setup = append(k.setup, m)
		}
	case "resources/unsubscribe":
		forget("resources/subscribe")
	}
}

// reset ends the session and forgets how it was made.
func (k *linker) reset() {
	k.dialing.Lock()
	defer k.dialing.Unlock()
	if l := k.current.Swap(nil); l != nil {
		l.close()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.setup = nil
}
