package jsonrpc

import (
	"slices"
	"sync"
)

// Pending holds a value for each request that awaits its reply, by the [Key] of its id.
// Requests that share an id wait in line. It is safe for concurrent use, and ready at its zero value.
type Pending[T comparable] struct {
	mu    sync.Mutex
	byKey map[string][]T
	count int
}

// Add notes a request. It returns the oldest that already has this id, or the zero T.
func (p *Pending[T]) Add(id string, value T) (older T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKey == nil {
		p.byKey = map[string][]T{}
	}
	key := Key(id)
	older = first(p.byKey[key])
	p.byKey[key] = append(p.byKey[key], value)
	p.count++
	return older
}

// Peek returns the oldest request with this id, or the zero T.
func (p *Pending[T]) Peek(id string) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return first(p.byKey[Key(id)])
}

// Take is [Pending.Peek], and removes the request.
func (p *Pending[T]) Take(id string) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := Key(id)
	value := first(p.byKey[key])
	p.remove(key, value)
	return value
}

// Remove reports whether the request was still there.
func (p *Pending[T]) Remove(id string, value T) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.remove(Key(id), value)
}

// TakeIf removes and returns the requests that match.
func (p *Pending[T]) TakeIf(match func(T) bool) (taken []T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, line := range p.byKey {
		for _, value := range slices.Clone(line) {
			if match(value) {
				p.remove(key, value)
				taken = append(taken, value)
			}
		}
	}
	return taken
}

// Len counts the requests.
func (p *Pending[T]) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.count
}

func (p *Pending[T]) remove(key string, value T) bool {
	line := p.byKey[key]
	i := slices.Index(line, value)
	switch {
	case i < 0:
		return false
	case len(line) == 1:
		delete(p.byKey, key)
	default:
		p.byKey[key] = slices.Delete(line, i, i+1)
	}
	p.count--
	return true
}

func first[T any](line []T) (value T) {
	if len(line) > 0 {
		return line[0]
	}
	return value
}
