//go:build conformance && unix

package conformance

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/sandbox"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func startSessionBus(t *testing.T, h *harness.Home) {
	t.Helper()
	_, address, err := sandbox.StartBus(h.Command, h.Path("~/run"))
	if err != nil {
		t.Fatal(err)
	}
	h.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	h.Setenv("XDG_RUNTIME_DIR", h.Path("~/run"))
}

func startGnomeKeyring(t *testing.T, h *harness.Home) *exec.Cmd {
	t.Helper()
	startSessionBus(t, h)
	daemon, err := sandbox.StartKeyring(h.Command)
	if err != nil {
		t.Fatal(err)
	}
	return daemon
}

// storeSecret returns what "secrets set" printed.
func storeSecret(t *testing.T, h *harness.Home, name, value string) string {
	cmd := h.Command("mcpform", "secrets", "set", name)
	cmd.Stdin = strings.NewReader(value + "\n")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("secrets set %s: %v\n%s", name, err, out)
	}
	return string(out)
}

func TestAKeyringSecretReachesTheServerAndLeavesNoTrace(t *testing.T) {
	for _, id := range []string{"claude-code", "codex"} {
		t.Run(id, func(t *testing.T) {
			h := harness.NewHome(t)
			startGnomeKeyring(t, h)
			host, server, token := h.Open(id), h.NewServer(), rand.Text()
			value := token + "${env:HOME}{var:HOME}$x"
			output := storeSecret(t, h, "TOKEN", value)

			// This server logs its secret, and notes the command line of its parent, the launcher.
			command, args := server.Command()
			h.Apply("user", id, map[string]harness.Def{"db": {
				Transport: "stdio", Command: "sh", Env: map[string]string{"DSN": "${env:USER}:${secret:TOKEN}"},
				Args: append([]string{"-c", `echo "connecting to $DSN" >&2; cat /proc/$PPID/cmdline > ~/cmdline; exec "$@"`, "sh", command}, args...),
			}})
			output += host.Connect().Output
			starts := server.Events("start")
			if len(starts) == 0 || !server.Connected() {
				t.Fatalf("the host did not connect:\n%s", output)
			}
			if got := starts[0].Env["DSN"]; got != "tester:"+value {
				t.Errorf("the server got %q", got)
			}
			if cmdline := h.Read("~/cmdline"); !strings.Contains(cmdline, "{secret:TOKEN}") {
				t.Errorf("the launcher ran as %q", cmdline)
			}
			for _, line := range []string{"plan", "check", "secrets list", "telemetry report", "telemetry export"} {
				output += h.Mcpform(strings.Fields(line)...).String()
			}
			if row := "db,echo," + id + ",user,"; !strings.Contains(h.Mcpform("telemetry", "export", "--format", "csv").Stdout, row) {
				t.Errorf("telemetry has no row %s", row)
			}
			h.Write("output", output)
			wantNoTrace(t, token, h.Dir, h.Project, filepath.Join(h.Dir, "..", "tmp"))
		})
	}
}

func wantNoTrace(t *testing.T, token string, dirs ...string) {
	t.Helper()
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			if bytes.Contains(data, []byte(token)) || bytes.Contains(data, base64.StdEncoding.AppendEncode(nil, []byte(token[:24]))) {
				t.Errorf("%s holds the secret", path)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestSecretsAreSetListedAndDeletedInARealKeyring(t *testing.T) {
	h := harness.NewHome(t)
	startGnomeKeyring(t, h)
	h.Write("mcpform.cue", `connectors: db: server: {transport: "stdio", command: "db", env: A: "${secret:K0}${secret:K1}"}`)
	values := []string{"naïve 日本 \"$x\"", strings.Repeat("a line of a long key\n", 500), "\xff", "3", "4", "5"}
	var wg sync.WaitGroup
	for i, value := range values {
		wg.Go(func() { storeSecret(t, h, fmt.Sprint("K", i), value) })
	}
	wg.Wait()
	for i, value := range values {
		got := h.Mcpform("serve", "--connector", "db", "--secret-env", fmt.Sprintf("A={secret:K%d}", i), "--", "printenv", "A").Stdout
		if got != value+"\n" {
			t.Errorf("K%d came back as %.40q", i, got)
		}
	}
	h.Mcpform("secrets", "delete", "K1")
	h.Mcpform("secrets", "delete", "K2")
	want := "K0  stored, used by the manifest\nK1  missing; run: mcpform secrets set K1\nK3  stored\nK4  stored\nK5  stored\n"
	if got := h.Mcpform("secrets", "list").Stdout; got != want {
		t.Errorf("the list is:\n%s", got)
	}
	if r := h.Run("mcpform", "secrets", "delete", "K1"); r.Code != 1 || !strings.Contains(r.Stderr, "not in the keystore") {
		t.Errorf("a second delete: %+v", r)
	}
}

func TestATypedSecretIsNotShown(t *testing.T) {
	h := harness.NewHome(t)
	startGnomeKeyring(t, h)
	terminal := h.Command("script", "--quiet", "--return", "--command", "mcpform secrets set K", "/dev/null")
	keys, inErr := terminal.StdinPipe()
	out, outErr := terminal.StdoutPipe()
	if err := errors.Join(inErr, outErr, terminal.Start()); err != nil {
		t.Fatal(err)
	}
	screen, value := bufio.NewReader(out), strings.Repeat("hush", 1500) // longer than a terminal's own line
	prompt, promptErr := screen.ReadString(':')
	_, typeErr := io.WriteString(keys, value+"\r")
	rest, restErr := io.ReadAll(screen)
	if err := errors.Join(promptErr, typeErr, restErr, terminal.Wait()); err != nil || bytes.Contains(rest, []byte("hush")) {
		t.Fatalf("%v; the screen shows %s%.200s", err, prompt, rest)
	}
	if got := h.Mcpform("serve", "--connector", "db", "--secret-env", "A={secret:K}", "--", "printenv", "A").Stdout; got != value+"\n" {
		t.Errorf("%d of %d bytes were stored", len(got)-1, len(value))
	}
}

func TestAKeystoreThatIsMissingOrSilentFailsTheLaunchWithAdvice(t *testing.T) {
	t.Parallel()
	launch := func(h *harness.Home, cause string) {
		t.Helper()
		r := h.Run("mcpform", "serve", "--connector", "db", "--secret-env", "A={secret:K}", "--", "echo", "started")
		if r.Code != 1 || r.Stdout != "" || !strings.Contains(r.Stderr, cause) || !strings.Contains(r.Stderr, "give the secret a command") {
			t.Errorf("want %q, got %+v", cause, r)
		}
	}
	h := harness.NewHome(t)
	startSessionBus(t, h)
	launch(h, "org.freedesktop.secrets")

	h = harness.NewHome(t)
	if err := startGnomeKeyring(t, h).Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	launch(h, "did not answer in time")
}
