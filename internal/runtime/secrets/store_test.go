package secrets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/zalando/go-keyring"
)

// mockStore is a Store over go-keyring's mock. test/conformance has the real keyring.
func mockStore(t *testing.T) Store {
	t.Helper()
	dir := t.TempDir()
	t.Setenv(busVariable, "unix:path="+filepath.Join(dir, "no-bus"))
	keyring.MockInit()
	return NewStore(dir)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnyValueComesBackAndLeavesNoPartBehind(t *testing.T) {
	s := mockStore(t)
	var parts []string
	for _, value := range []string{
		strings.Repeat("é", 5000), "short", strings.Repeat("x", itemSize), strings.Repeat("x", itemSize+1),
		"\xff\xfe", headerPrefix + "1 a 1", " padded\n", strings.Repeat("y", MaxSize),
	} {
		must(t, s.Set(t.Context(), "K", value))
		if got, err := s.Get(t.Context(), "K"); got != value || err != nil {
			t.Fatalf("stored %.20q, got %.20q, %v", value, got, err)
		}
		_, own, err := readHead("K")
		must(t, err)
		for _, name := range append(slices.Clone(own), "K") {
			if item, _ := keyring.Get(service, name); len(item) > itemSize {
				t.Errorf("item %s holds %d bytes", name, len(item))
			}
		}
		parts = append(parts, own...)
	}
	must(t, s.Delete(t.Context(), "K"))
	for _, name := range append(parts, "K", indexName) {
		if _, err := s.Get(t.Context(), name); !errors.Is(err, ErrNotFound) {
			t.Errorf("item %s: %v", name, err)
		}
	}
	if err := s.Delete(t.Context(), "K"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a second delete: %v", err)
	}
}

func TestStoredItemsKeepTheirMeaning(t *testing.T) {
	s := mockStore(t)
	for name, item := range map[string]string{
		"SHORT": "abc", "LONG": "mcpform-parts:1 G 2", "LONG:G:0": "YW", "LONG:G:1": "Jj",
		"TORN": "mcpform-parts:1 G 1", "NEWER": "mcpform-parts:2 x",
	} {
		must(t, keyring.Set("mcpform", name, item))
	}
	for name, want := range map[string]string{"SHORT": "abc <nil>", "LONG": "abc <nil>", "TORN": "set it again", "NEWER": "upgrade mcpform"} {
		if value, err := s.Get(t.Context(), name); !strings.HasSuffix(fmt.Sprint(value, " ", err), want) {
			t.Errorf("%s: got %q, %v", name, value, err)
		}
	}
}

func TestListHasEveryUsersSecretAndNoOther(t *testing.T) {
	s := mockStore(t)
	for _, name := range []string{"C", "A", "oauth:x", "GONE", "B", "A"} {
		must(t, s.Set(t.Context(), name, "v"))
	}
	must(t, keyring.Delete(service, "GONE"))
	must(t, s.Delete(t.Context(), "B"))
	if names, err := s.List(t.Context()); err != nil || !slices.Equal(names, []string{"A", "C"}) {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestABrokenKeystoreIsNotAMissingSecret(t *testing.T) {
	s := mockStore(t)
	keyring.MockInitWithError(errors.New("locked"))
	_, err := s.Get(t.Context(), "K")
	if !errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "command:") {
		t.Errorf("got %v", err)
	}
}

func TestAChangeWaitsForAnotherUntilItsDeadline(t *testing.T) {
	s := mockStore(t)
	other := flock.New(filepath.Join(s.dataDir, "secrets.lock"))
	must(t, other.Lock())
	defer other.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Set(ctx, "K", "v"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTheBusIsFoundOrReportedMissing(t *testing.T) {
	empty, run := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(run, "bus"), nil, 0o600))
	if address, err := busIn("", empty, run); err != nil || !strings.HasPrefix(address, "unix:path=") || !strings.Contains(address, filepath.Base(run)) {
		t.Errorf("got %q, %v", address, err)
	}
	if address, err := busIn("", empty); err == nil {
		t.Errorf("got %q", address)
	}
}
