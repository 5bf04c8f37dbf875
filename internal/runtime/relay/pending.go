package relay

import (
	"slices"
	"sync"
	"time"
)

// maxPending bounds what a server that never answers can make us remember.
const maxPending = 1 << 14

// request is a host's request that awaits its reply.
type request struct {
	key, rawID string
	call, list bool
	tool       string
	// callKey is set for a call that the guard has let pass.
	callKey   string
	firstPage bool
	start     time.Time
	bytes     int

	// These change under pending's lock, until the request is taken.
	timer   *time.Timer
	expired bool // it timed out, so its reply must be dropped
	shared  bool // its id was in use twice, so its reply may be the other's
}

// pending holds requests by id, oldest first.
type pending struct {
	mu           sync.Mutex
	byID         map[string][]*request
	count, lists int
}

// add reports whether there was room for req. There always is for one that must be.
func (p *pending) add(req *request, must bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Whoever uses an id again wants the next reply to it.
	p.drop(req.key, func(old *request) bool { return old.expired })
	if p.count >= maxPending && !must {
		return false
	}
	if p.byID == nil {
		p.byID = map[string][]*request{}
	}
	same := p.byID[req.key]
	if len(same) > 0 {
		same[len(same)-1].shared, req.shared = true, true
	}
	p.byID[req.key] = append(same, req)
	p.count++
	if req.list {
		p.lists++
	}
	return true
}

// drop removes and returns the oldest request with the key, if it meets the condition.
func (p *pending) drop(key string, condition func(*request) bool) *request {
	same := p.byID[key]
	if len(same) == 0 || !condition(same[0]) {
		return nil
	}
	req := same[0]
	if len(same) == 1 {
		delete(p.byID, key)
	} else {
		p.byID[key] = same[1:]
	}
	p.count--
	if req.list {
		p.lists--
	}
	if req.timer != nil {
		req.timer.Stop()
	}
	return req
}

// take removes the request that a reply answers. It returns nil for an unknown id.
func (p *pending) take(key string) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.drop(key, func(*request) bool { return true })
}

// cancel removes a request that the host has given up, unless it has timed out.
func (p *pending) cancel(key string) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.drop(key, func(req *request) bool { return !req.expired })
}

// expireAfter calls f if req is still unanswered after the delay.
func (p *pending) expireAfter(req *request, delay time.Duration, f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.byID[req.key], req) {
		return
	}
	req.timer = time.AfterFunc(delay, func() {
		p.mu.Lock()
		waiting := slices.Contains(p.byID[req.key], req)
		if waiting {
			req.expired = true
		}
		p.mu.Unlock()
		if waiting {
			f()
		}
	})
}

// listing reports whether a list of tools is due.
func (p *pending) listing() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lists > 0
}

// clear removes and returns the requests that have not timed out.
func (p *pending) clear() []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	var open []*request
	for key := range p.byID {
		for {
			req := p.drop(key, func(req *request) bool { return !req.expired })
			if req == nil {
				break
			}
			open = append(open, req)
		}
	}
	return open
}
