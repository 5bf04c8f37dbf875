package telemetry

import (
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	collector "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"github.com/mcpform/mcpform/internal/runtime/relay"
)

// twoHosts records 100 calls of 1 to 100 ms by one host, and one three days ago by another.
func twoHosts(t *testing.T) string {
	dir := t.TempDir()
	codex, zed := NewRecorder(dir, Source{"db", "codex", "user"}, []string{"drop_*"}), NewRecorder(dir, Source{"db", "zed", "user"}, []string{"drop_*"})
	codex.Listed(true, []relay.Definition{{Tool: "removed since", Bytes: 4}})
	for _, r := range []*Recorder{codex, zed} {
		r.Listed(true, []relay.Definition{{Tool: "query", Bytes: 400}, {Tool: "old", Bytes: 40}})
		r.Listed(false, []relay.Definition{{Tool: `a*"b`, Bytes: 80}})
	}
	for i := 1; i <= 100; i++ {
		codex.Called(relay.Call{Tool: "query", Start: time.Now(), Duration: time.Duration(i) * time.Millisecond, BytesIn: 4, BytesOut: 40, Failed: i%10 == 0})
	}
	zed.Called(relay.Call{Tool: "old", Start: time.Now().AddDate(0, 0, -3), Duration: time.Second, BytesIn: 1})
	codex.Flush(patience)
	zed.Flush(patience)
	return dir
}

func TestReportsSumUpByToolConnectorAndHost(t *testing.T) {
	u := read(t, twoHosts(t))
	for by, want := range map[Grouping][]Row{
		ByTool: {
			{Key{Connector: "db", Tool: "query"}, 100, 10, 50, 95, 400, 4000, 100, 1000, 100},
			{Key{Connector: "db", Tool: "old"}, 1, 0, 1000, 1000, 1, 0, 1, 0, 10},
			{Key: Key{Connector: "db", Tool: `a*"b`}, DefinitionTokens: 20},
		},
		ByConnector: {{Key{Connector: "db"}, 101, 10, 51, 96, 401, 4000, 101, 1000, 130}},
		ByHost: {
			{Key{Host: "codex"}, 100, 10, 50, 95, 400, 4000, 100, 1000, 130},
			{Key{Host: "zed"}, 1, 0, 1000, 1000, 1, 0, 1, 0, 130},
		},
	} {
		if diff := cmp.Diff(want, u.Report(by).Rows, cmpopts.EquateApprox(0.05, 0)); diff != "" {
			t.Errorf("by %s (-want +got):\n%s", by, diff)
		}
	}
}

func TestAdviceHidesTheUnusedToolsAndKeepsTheHiddenOnes(t *testing.T) {
	u, err := Read(twoHosts(t), time.Now().AddDate(0, 0, -2))
	must(t, err)
	want := []Unused{{"db", []string{`a*"b`, "old"}, 30, `tools: exclude: ["drop_*", "a\\*\"b", "old"]`}}
	if diff := cmp.Diff(want, u.Report(ByHost).Unused); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"7d": "2026-03-13 12:00:00", "2w": "2026-03-06 12:00:00", "90m": "2026-03-20 10:30:00", "2026-01-05": "2026-01-05 00:00:00",
		"7": "", "-1d": "", "-1h": "", "yesterday": "",
	} {
		if got, err := ParseSince(text, now); (err != nil) != (want == "") || err == nil && got.Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestANameStaysTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"get-user": "get-user", "": "", "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1",
		"\t=1": `'\t=1`, "1e5": "'1e5", "a;=1": "a;'=1", "a\r\n=1\x1b[2J\u202e": `a\r\n=1\x1b[2J\u202e`,
	} {
		if got := cell(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestOTLPCarriesTheCountsAndTheHistogram(t *testing.T) {
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || r.URL.Path != "/v1/metrics" {
			http.NotFound(w, r)
			return
		}
		bodies <- body
	}))
	defer server.Close()
	// Were the endpoint below ever ignored, the exporter would come here, not go to its default.
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL+"/elsewhere")
	u := read(t, twoHosts(t))
	must(t, u.ExportOTLP(t.Context(), server.URL))

	var request collector.ExportMetricsServiceRequest
	must(t, proto.Unmarshal(<-bodies, &request))
	sums := map[string]int64{}
	var median float64
	for _, m := range request.GetResourceMetrics()[0].GetScopeMetrics()[0].GetMetrics() {
		for _, p := range append(m.GetSum().GetDataPoints(), m.GetGauge().GetDataPoints()...) {
			sums[strings.TrimPrefix(m.GetName(), "mcpform.tool.")] += p.GetAsInt()
		}
		for _, p := range m.GetExponentialHistogram().GetDataPoints() {
			var seen uint64
			for i, n := range p.GetPositive().GetBucketCounts() {
				if seen < 50 && seen+n >= 50 {
					median = math.Exp2(float64(int(p.GetPositive().GetOffset())+i+1) / math.Exp2(float64(p.GetScale())))
				}
				seen += n
			}
		}
	}
	want := map[string]int64{"calls": 101, "errors": 10, "input.size": 401, "output.size": 4000, "input.tokens": 101, "output.tokens": 1000, "definition.tokens": 260}
	if diff := cmp.Diff(want, sums); diff != "" || median < 0.050 || median > 0.055 {
		t.Errorf("the median's bucket ends at %v s (-want +got):\n%s", median, diff)
	}

	if err := u.ExportOTLP(t.Context(), server.URL+"/wrong"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("a wrong path: %v", err)
	}
	for _, endpoint := range []string{"", server.Listener.Addr().String(), server.URL + "?key=1"} {
		if err := u.ExportOTLP(t.Context(), endpoint); err == nil || !strings.Contains(err.Error(), "must be a URL") {
			t.Errorf("%q: %v", endpoint, err)
		}
	}
}
