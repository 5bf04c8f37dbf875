package importer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/go-multierror"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/author/importer"
	"github.com/mcpform/mcpform/internal/inspect/diff"
	"github.com/mcpform/mcpform/internal/inspect/doctor"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

// A line of the tables is "env NAME=VALUE", "header NAME=VALUE", "url URL" or
// "args COMMAND ¦ ARG ¦ ARG". ‹ALPHABET LENGTH› and ‹uuid› become random text, so
// that the files hold nothing which a scanner takes for a real token.
var (
	generated = regexp.MustCompile(`‹(\w*) ?(\d*)›`)
	marked    = regexp.MustCompile(`«(.*?)»`)
)

// shape is a line of a table, as the fields of a server.
type shape struct {
	Transport string            `json:"transport,omitempty"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`

	line    string
	secrets []string
}

func readShapes(t *testing.T, name string) []shape {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	var shapes []shape
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			shapes = append(shapes, parseShape(line))
		}
	}
	if len(shapes) < 100 {
		t.Fatalf("%s has only %d lines", name, len(shapes))
	}
	return shapes
}

func parseShape(line string) shape {
	s, text := shape{line: line}, fillIn(line)
	for _, m := range marked.FindAllStringSubmatch(text, -1) {
		s.secrets = append(s.secrets, m[1])
	}
	place, text, _ := strings.Cut(marked.ReplaceAllString(text, "$1"), " ")
	name, value, _ := strings.Cut(text, "=")
	switch words := strings.Split(text, " ¦ "); place {
	case "env":
		s.Command, s.Env = "srv", map[string]string{name: value}
	case "args":
		s.Command, s.Args = words[0], words[1:]
	case "url":
		s.URL = text
	case "header":
		s.URL, s.Headers = "https://x.example/mcp", map[string]string{name: value}
	}
	return s
}

// fillIn is seeded by the line, so that one line does not change another.
func fillIn(line string) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	alphabets := map[string]string{
		"lower": lower, "upper": upper, "digits": digits, "hex": digits + "abcdef", "b36": lower + digits,
		"b62": lower + upper + digits, "b64": lower + upper + digits + "+/", "url": lower + upper + digits + "-_",
	}
	seed := fnv.New64()
	fmt.Fprint(seed, line)
	random := rand.New(rand.NewPCG(seed.Sum64(), 1))
	line = strings.ReplaceAll(line, "‹uuid›", "‹hex 8›-‹hex 4›-‹hex 4›-‹hex 4›-‹hex 12›")
	return generated.ReplaceAllStringFunc(line, func(spec string) string {
		m := generated.FindStringSubmatch(spec)
		length, _ := strconv.Atoi(m[2]) // ‹› is empty
		text, alphabet := make([]byte, length), alphabets[m[1]]
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	})
}

// outcome is what each user of the judge makes of a shape.
type outcome struct {
	refusedByValidate, leftByImport, reportedByDoctor bool
	// diff is that of a plan which overwrites the entry, and printed all text that came out.
	diff, printed string
}

func (s shape) run(t *testing.T) (o outcome) {
	h := newHome(t)
	entry, err := json.Marshal(s)
	must(t, err)
	h.file(t, "cursor", schema.User, fmt.Sprintf(`{"mcpServers": {"it": %s}}`, entry))

	s.Transport = "stdio"
	if s.URL != "" {
		s.Transport = "http"
	}
	server, err := json.MarshalIndent(s, "", " ")
	must(t, err)
	_, err = schema.Parse(filepath.Join(h.dir, "m.json"), fmt.Appendf(nil, `{"connectors": {"it": {"server": %s}}}`, server), schema.Options{Hosts: hosts.IDs()})
	if faults, ok := errors.AsType[*multierror.Error](err); ok {
		o.refusedByValidate = true
		for _, fault := range faults.Errors {
			o.printed += fmt.Sprintf("%#v", fault)
		}
	}

	opts := h.options(schema.User, "cursor")
	opts.Rewrite = true
	imported, err := importer.Run(t.Context(), h.Engine, opts)
	must(t, err)
	o.leftByImport = len(imported.Left) > 0
	o.printed += fmt.Sprintf("%s %v", imported.Text, imported.Left)

	other := h.load(t, "other.cue", []byte(`hosts: ["cursor"], connectors: it: server: {transport: "stdio", command: "other"}`))
	report, err := doctor.Run(t.Context(), h.Engine, other, doctor.Options{Dir: h.dir})
	must(t, err)
	o.reportedByDoctor = slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return f.Check == "credential" })
	o.diff = h.diff(t, other, reconcile.Options{Adopt: []string{"it"}})
	o.printed += fmt.Sprint(report.Findings) + o.diff

	// After an import the ledger calls the entry ours, with the credential still in it.
	opts.Keystore = keystore{}
	imported, err = importer.Run(t.Context(), h.Engine, opts)
	must(t, err)
	m := h.load(t, "mcpform.cue", imported.Text)
	must(t, imported.Record(t.Context(), h.Engine, m))
	o.printed += string(imported.Text) + h.diff(t, m, reconcile.Options{})
	return o
}

func (h *home) diff(t *testing.T, m *schema.Manifest, opts reconcile.Options) string {
	plan, err := h.Plan(m, opts)
	must(t, err)
	var lines []string
	for _, d := range diff.Of(plan) {
		lines = append(lines, d.Lines...)
	}
	return strings.Join(lines, "\n")
}

// shows reports whether a text holds a secret, or eight bytes of it in a row.
func shows(text, secret string) bool {
	size := min(len(secret), 8)
	for i := 0; i+size <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+size]) {
			return true
		}
	}
	return false
}

func TestNoCredentialOfTheTableGetsThrough(t *testing.T) {
	t.Parallel()
	shapes := readShapes(t, "credentials.txt")
	for _, s := range shapes {
		o := s.run(t)
		if !o.refusedByValidate || !o.leftByImport || !o.reportedByDoctor || len(s.secrets) == 0 {
			t.Errorf("%s\nrefused %v, left %v, reported %v", s.line, o.refusedByValidate, o.leftByImport, o.reportedByDoctor)
		}
		for _, secret := range s.secrets {
			if shows(o.diff, secret) {
				t.Errorf("%s\nshows in the diff %s", s.line, o.diff)
			} else if shows(o.printed, secret) {
				t.Errorf("%s\nshows in other output", s.line)
			}
		}
	}
	t.Logf("%d credentials", len(shapes))
}

func TestTheTablesHarmlessSettingsAreTaken(t *testing.T) {
	t.Parallel()
	shapes := readShapes(t, "harmless.txt")
	refused, shown := 0, 0
	for _, s := range shapes {
		o := s.run(t)
		if o.refusedByValidate != o.leftByImport || o.refusedByValidate != o.reportedByDoctor {
			t.Errorf("%s\nrefused %v, left %v, reported %v", s.line, o.refusedByValidate, o.leftByImport, o.reportedByDoctor)
		}
		if o.refusedByValidate {
			refused++
			t.Logf("refused: %s", s.line)
		}
		if strings.Contains(o.diff, "***") {
			t.Logf("masked: %s", strings.Split(o.diff, "\n")[1])
		} else {
			shown++
		}
	}
	t.Logf("of %d settings, %d are refused and %d are shown whole", len(shapes), refused, shown)
	if refused > 0 || shown < 105 {
		t.Error("too many are refused or masked")
	}
}
