package telemetry

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpform/mcpform/internal/runtime/relay"
)

const patience = time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, dir string) *Usage {
	t.Helper()
	u, err := Read(dir, time.Time{})
	must(t, err)
	return u
}

func wantCalls(t *testing.T, dir string, want int64) {
	t.Helper()
	var got int64
	for _, row := range read(t, dir).Report(ByAll).Rows {
		got += row.Calls
	}
	if got != want {
		t.Errorf("the store holds %d calls, want %d", got, want)
	}
}

func recorder(dir string) *Recorder { return NewRecorder(dir, Source{"db", "codex", "user"}, nil) }

func callNow() relay.Call { return relay.Call{Tool: "query", Start: time.Now()} }

func TestManyLaunchersLoseNoCall(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			r := recorder(dir)
			for range 5 {
				r.Called(callNow())
				r.Flush(patience)
			}
		})
	}
	wg.Wait()
	wantCalls(t, dir, 100)
}

func TestCountsAreWrittenWithoutBeingAsked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	recorder(dir).Called(callNow())
	for end := time.Now().Add(patience); len(read(t, dir).calls) == 0 && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
	}
	wantCalls(t, dir, 1)
}

func TestCountsWaitForAStoreThatIsUnwritable(t *testing.T) {
	dir := t.TempDir()
	st, r := storeIn(dir), recorder(dir)
	must(t, os.WriteFile(st.dir, nil, 0o600))
	r.Called(callNow())
	r.Flush(patience)

	must(t, os.Remove(st.dir))
	r.Flush(patience)
	wantCalls(t, dir, 1)
}

func TestCountsWaitForAStoreThatIsLocked(t *testing.T) {
	dir := t.TempDir()
	st, r := storeIn(dir), recorder(dir)
	must(t, os.Mkdir(st.dir, 0o700))
	other := flock.New(filepath.Join(st.dir, "lock"))
	must(t, other.Lock())
	r.Called(callNow())
	r.Flush(20 * time.Millisecond)
	wantCalls(t, dir, 0)

	must(t, other.Unlock())
	r.Flush(patience)
	wantCalls(t, dir, 1)
}

func TestEndlessToolNamesFillOneRow(t *testing.T) {
	dir := t.TempDir()
	r, start := recorder(dir), time.Now()
	for i := range maxRows + 50 {
		r.Called(relay.Call{Tool: fmt.Sprint(i, strings.Repeat("x", 1000)), Start: start})
	}
	r.Flush(patience)
	rows := read(t, dir).Report(ByTool).Rows
	if len(rows) > maxRows+1 || rows[0].Tool != otherTools || len(rows[1].Tool) != maxName {
		t.Errorf("got %d rows, first %+v", len(rows), rows[0])
	}
	wantCalls(t, dir, maxRows+50)
}

func TestTheStoreDropsItsOldestDays(t *testing.T) {
	for name, c := range map[string]struct{ age, size int }{"by age": {90, 1}, "by size": {2, maxSize - blockSize}} {
		dir := t.TempDir()
		st, r := storeIn(dir), recorder(dir)
		must(t, os.Mkdir(st.dir, 0o700))
		old := func(days int) string { return st.path(newSheet(Source{}, dayOf(time.Now()).AddDate(0, 0, -days))) }
		must(t, os.WriteFile(old(c.age), make([]byte, c.size), 0o600))
		must(t, os.WriteFile(old(1), nil, 0o600))
		r.Called(callNow())
		r.Flush(patience)
		if got := read(t, dir).Damaged; len(got) != 1 || got[0] != old(1) {
			t.Errorf("%s: of the old files, %q are left", name, got)
		}
		wantCalls(t, dir, 1)
	}
}

func TestADamagedFileIsReplacedAndANewerOneRefused(t *testing.T) {
	dir := t.TempDir()
	st, r := storeIn(dir), recorder(dir)
	call := callNow()
	path := st.path(newSheet(r.source, dayOf(call.Start)))
	must(t, os.Mkdir(st.dir, 0o700))
	must(t, os.WriteFile(path, []byte(`{"version":1,"ho`), 0o600))
	r.Called(call)
	r.Flush(patience)
	wantCalls(t, dir, 1)

	const newer = `{"hours":{"1":{"t":"another spelling"}},"version":2}`
	must(t, os.WriteFile(path, []byte(newer), 0o600))
	r.Called(call)
	r.Flush(patience)
	if data, err := os.ReadFile(path); err != nil || string(data) != newer {
		t.Errorf("the newer file became %q, %v", data, err)
	}
	if _, err := Read(dir, time.Time{}); err == nil || !strings.Contains(err.Error(), "upgrade mcpform") {
		t.Errorf("got %v", err)
	}
}
