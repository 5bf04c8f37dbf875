package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/kinds"
)

// answer is what a hook says. The zero value leaves the matter to the host.
type answer struct {
	Decision kinds.Decision `json:"decision"`
	Reason   string         `json:"reason"`
	Context  string         `json:"context"`
}

func (h *entry) fixedAnswer() answer {
	return answer{Decision: h.Decision, Reason: h.Reason, Context: h.Context}
}

// failure is the answer of a guard that could not give one.
func (h *entry) failure(err error) answer {
	reason := fmt.Sprintf("A guard of %s failed, so the call is blocked: %v", h.Connector, err)
	return answer{Decision: kinds.Deny, Reason: reason}
}

// explain returns the reason for a decision, which is never empty.
func (h *entry) explain(a answer) string {
	return cmp.Or(strings.TrimSpace(a.Reason), fmt.Sprintf("A hook of %s decided %q.", h.Connector, a.Decision))
}

// question returns what the user is told for an "ask", which is never empty.
func (h *entry) question(a answer) string {
	return cmp.Or(strings.TrimSpace(a.Reason), "A guard of "+h.Connector+" asks before this call.")
}

// parseAnswer is strict, or a refusal in some host's own words would pass for silence.
func parseAnswer(output []byte) (answer, error) {
	var a answer
	output, err := io.ReadAll(withoutBOM(bytes.NewReader(output)))
	output = bytes.TrimSpace(output)
	if len(output) == 0 {
		return a, err
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&a)
	switch {
	case err != nil:
	case decoder.InputOffset() != int64(len(output)):
		err = errors.New("more follows the first JSON value")
	case output[0] != '{':
		err = errors.New("it is not an object")
	case repeatsKey(output):
		err = errors.New("it has a key twice")
	case !slices.Contains([]kinds.Decision{"", kinds.Allow, kinds.Ask, kinds.Deny}, a.Decision):
		err = fmt.Errorf("unknown decision %.40q", a.Decision)
	default:
		return a, nil
	}
	return answer{}, fmt.Errorf(`the command's output is no answer (%w); print nothing, or one JSON object with `+
		`"decision" (allow, ask or deny), "reason" and "context", and log to standard error`, err)
}

// repeatsKey ignores case, as the decoder does.
func repeatsKey(object []byte) bool {
	var seen []string
	for key := range gjson.ParseBytes(object).ForEach {
		if slices.ContainsFunc(seen, func(other string) bool { return strings.EqualFold(other, key.Str) }) {
			return true
		}
		seen = append(seen, key.Str)
	}
	return false
}

// reply gives the host an answer, as far as it acts on it.
func (h *entry) reply(e *hosts.HookEvent, a answer) (status int, err error) {
	if a.Decision == kinds.Ask && e.Ask == "" && h.Event == kinds.PreToolUse {
		a.Decision = kinds.Deny
		a.Reason = strings.TrimSpace(a.Reason + " (This needs the user's consent, which this host cannot ask for.)")
	}
	form, text := e.For(a.Decision), h.explain(a)
	if form == "" && a.Context != "" {
		form, text = e.Context, a.Context
	}
	if form == hosts.ByStatus {
		_, err := fmt.Fprintln(h.Stderr, text)
		return cmdline.StatusBlock, err
	}
	quoted, _ := encode(text) // any string can be
	// Silence is an object too: to some hosts, no output is a failure.
	form = cmp.Or(form, "{}")
	_, err = fmt.Fprintln(h.Stdout, strings.ReplaceAll(string(form), "TEXT", string(bytes.TrimSpace(quoted))))
	return 0, err
}
