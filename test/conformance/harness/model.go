//go:build conformance

package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// model stands in for a model's API, since most hosts show their tools to no
// one else. It keeps each request and refuses it, which ends the host's run.
type model struct {
	url string

	mu       sync.Mutex
	requests strings.Builder
}

func (h *Home) newModel() *model {
	m := &model{}
	server := httptest.NewServer(m)
	h.t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if body, err := io.ReadAll(r.Body); err == nil { // else the host hung up
		m.keep(body)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprint(w, `{"error":{"type":"invalid_request_error","message":"no model here"}}`)
}

func (m *model) keep(body []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests.Write(body)

	// Codex nests a server's tools under it. Join their names as other hosts do.
	type tool struct {
		Name  string
		Tools []tool
	}
	var request tool
	if json.Unmarshal(body, &request) != nil {
		return // hosts also send bare GETs
	}
	for _, server := range request.Tools {
		for _, t := range server.Tools {
			fmt.Fprintf(&m.requests, "\n%s__%s\n", server.Name, t.Name)
		}
	}
}

// take returns the requests since it was last called.
func (m *model) take() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.requests.Reset()
	return m.requests.String()
}
