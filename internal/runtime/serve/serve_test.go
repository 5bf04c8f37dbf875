//go:build unix

package serve

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
)

// TestMain lets the test binary stand in for mcpform, for tests that signal it.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	code, err := serve(context.Background(), os.Args[2:], Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ()})
	if err != nil {
		panic(err)
	}
	os.Exit(code)
}

func serve(ctx context.Context, args []string, cfg Config) (int, error) {
	spec, err := cmdline.ParseServe(append([]string{"--connector", "test", "--no-telemetry"}, args...))
	if err != nil {
		return 0, err
	}
	return Run(ctx, spec, cfg)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// home is a scratch folder and the environment of a host that lives in it.
type home struct {
	t   *testing.T
	dir string
	env []string
}

func newHome(t *testing.T, env ...string) home {
	dir := t.TempDir()
	return home{t, dir, append([]string{"HOME=" + dir, "PATH=/usr/bin:/bin", "SHELL=/usr/bin/false"}, env...)}
}

func (h home) script(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	must(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(h.t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

type outcome struct {
	stdout, stderr string
	code           int
	err            error
}

// serve runs a launcher whose input stays open.
func (h home) serve(args ...string) outcome {
	var stdout, stderr strings.Builder
	stdin, host := io.Pipe()
	defer host.Close()
	dir := func() (string, error) { return h.dir, nil }
	code, err := serve(h.t.Context(), append([]string{"--root", h.dir}, args...),
		Config{Stdin: stdin, Stdout: &stdout, Stderr: &stderr, Environ: h.env, DataDir: dir})
	return outcome{stdout.String(), stderr.String(), code, err}
}

func (h home) wantOutput(want string, args ...string) outcome {
	h.t.Helper()
	got := h.serve(args...)
	if got.stdout != want || got.code != 0 || got.err != nil {
		h.t.Errorf("%q:\n got %+v\nwant %q", args, got, want)
	}
	return got
}

// wantError checks that nothing ran, and that the error holds want and no value.
func (h home) wantError(want string, args ...string) {
	h.t.Helper()
	got := h.serve(args...)
	if got.err == nil || !strings.Contains(got.err.Error(), want) || strings.Contains(got.err.Error()+got.stderr, "hush") || got.stdout != "" {
		h.t.Errorf("%q:\n got %+v\nwant %q", args, got, want)
	}
}

func TestReferencesAreExpandedOnce(t *testing.T) {
	h := newHome(t, "A={var:B}$B", "B=b", "EMPTY=", "MCPFORM_HOME=")
	h.script("sub/show", "#!/bin/sh\n"+`printf '[%s]' "$@" "$B" "$C" "${MCPFORM_HOME-unset}" "${PWD##*/}"`)
	h.wantOutput("[{var:B}$B][][d][d][][$B][new][b!][unset][sub]",
		"--cwd", "{dir:root}/sub", "--env", "B=new", "--env", "C={var:B}!", "--",
		"./show", "{var:A}", "{var:EMPTY}", "{var:EMPTY:-d}", "{var:UNSET:-d}", "{x:}", "{x:24}B")
}

func TestAReferenceThatTheHostLeftIsAnUnsetVariable(t *testing.T) {
	h := newHome(t, "A=${A}", "B=${env:B}", "C=${A}")
	h.wantOutput("d ${A}\n", "--", "echo", "{var:A:-d}", "{var:C}")
	h.wantError("variable B is not set", "--", "echo", "{var:B}")
}

func TestPWDFollowsTheFolder(t *testing.T) {
	h := newHome(t, "PWD=/")
	h.wantOutput(h.dir+"\n", "--cwd", h.dir, "--", "printenv", "PWD")
	h.wantOutput("mine\n", "--cwd", h.dir, "--env", "PWD=mine", "--", "printenv", "PWD")
}

func TestTheServersExitCodeIsOurs(t *testing.T) {
	for script, want := range map[string]int{"exit 0": 0, "exit 42": 42, "kill -KILL {x:2424}": 137} {
		if got := newHome(t).serve("--", "sh", "-c", script); got.code != want || got.err != nil {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestAFailedLaunchNamesItsCauseAndNoValue(t *testing.T) {
	h := newHome(t, "V=hush")
	h.wantError("variable ONE is not set", "--env", "X={var:TWO}", "--", "echo", "{var:ONE}")
	h.wantError("variable TWO is not set", "--env", "X={var:TWO}", "--", "echo", "{var:ONE}")
	h.wantError(`"${env:V}" is not on the PATH`, "--", "{var:V}")
	h.wantError(`cannot run "./${env:V}": no such file`, "--", "{dir:root}/{var:V}")
	h.wantError(`cannot start in "/${env:V}": no such file`, "--cwd", "/{var:V}", "--", "echo")
	h.wantError("not a directory", "--cwd", h.script("file", ""), "--", "echo")
	h.wantError("must not end in CRLF", "--", h.script("crlf", "#!/bin/sh\r\necho\r\n"))
	h.wantError("would show a secret", "--secret-command", "K=echo", "--secret-command", "K=hush", "--", "echo", "{secret:K}")
}

func TestAScriptWithoutAFirstLineRunsInTheShell(t *testing.T) {
	h := newHome(t)
	h.wantOutput("a b\n", "--", h.script("bare", `echo "$1"`), "a b")
}

func TestASecretReachesTheServerAndNotItsLog(t *testing.T) {
	h := newHome(t, "U=someone-else")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(h.dir, "no-bus"))
	keyring.MockInit()
	must(t, secrets.NewStore(h.dir).Set(t.Context(), "K", "hush{var:U}${env:U}"))
	got := h.wantOutput("someone-else:hush{var:U}${env:U}\n",
		"--secret-env", "DSN={var:U}:{secret:K}", "--", h.script("server", "#!/bin/sh\n"+`echo "$DSN"; printf %s "$DSN hus" >&2`))
	if want := "${env:U}:${secret:K} hus"; got.stderr != want {
		t.Errorf("the log holds %q, want %q", got.stderr, want)
	}

	must(t, keyring.Set("mcpform", "EMPTY", ""))
	h.wantError("secret NONE: not in the keystore; store it with: mcpform secrets set NONE", "--secret-env", "A={secret:NONE}", "--", "echo")
	h.wantError("secret EMPTY: the value is empty", "--secret-env", "A={secret:EMPTY}", "--", "echo")
	keyring.MockInitWithError(errors.New("locked"))
	h.wantError("secret K: cannot use the keystore: locked", "--secret-env", "A={secret:K}", "--", "echo")
}

func TestASecretsCommandRunsOnceWithoutAShellOrInput(t *testing.T) {
	h := newHome(t)
	source := func(script string, rest ...string) []string {
		return append([]string{
			"--secret-command", "K=" + h.script("vault", "#!/bin/sh\n"+script), "--secret-command", "K=a; b",
			"--env", "VAULT=work", "--secret-env", "A={secret:K}", "--secret-env", "B={secret:K}", "--",
		}, rest...)
	}
	got := h.wantOutput("hush work a; b\n1\n",
		source(`cat; echo 1 >> "$HOME/runs"; echo "hush $VAULT $1"; echo hush >&2`, "sh", "-c", `printenv B; cat "$HOME/runs"`)...)
	if got.stderr != "" {
		t.Errorf("the log holds %q", got.stderr)
	}
	h.wantError("exit status 3; run it in a terminal to see why\nnot signed in: ***", source("echo hush; echo not signed in: hush >&2; exit 3", "echo")...)
	h.wantError("the value is empty", source("echo", "echo")...)
}

func TestABarePATHIsCompletedOnlyWhenTheLaunchWouldFail(t *testing.T) {
	h := newHome(t)
	h.script("nvm/mynode", "#!/bin/sh\necho nvm\n")
	h.script("old/mynode", "#!/bin/sh\necho old\n")
	npx, elsewhere := h.script("nvm/mynpx", "#!/usr/bin/env mynode\n"), h.script("elsewhere/tool", "#!/usr/bin/env mynode\n")

	h.wantOutput("nvm\n", "--", npx)
	h.wantOutput("nvm\n", "--env", "PATH={dir:root}/nvm", "--", "mynpx")
	h.wantError(`needs "mynode", which is not on the PATH that the host gave us;`, "--", elsewhere)
	h.wantError(`"mynpx" is not on the PATH that the host gave us`, "--", "mynpx")

	h.env = append(h.env, "SHELL="+h.script("shell", "#!/bin/sh\n"+`printf 'Welcome'; PATH=$HOME/nvm; eval "$4"`))
	h.wantOutput("nvm\n", "--", elsewhere)
	h.wantOutput("/usr/bin:/bin\n", "--", "printenv", "PATH")
	h.wantError("or on that of your login shell", "--", "nowhere")
	h.wantError("that the connector's env sets", "--env", "PATH=/usr/bin", "--", "mynpx")

	h.env = append(h.env, "PATH=/usr/bin:/bin:"+filepath.Join(h.dir, "old"))
	h.wantOutput("nvm\n", "--", "mynpx")
	h.wantOutput("old\n", "--", npx)
}

func TestAWithheldVariableComesFromTheLoginShell(t *testing.T) {
	h := newHome(t, "GIVEN=host")
	profile := "#!/bin/sh\necho >> \"$HOME/runs\"; echo A=noise; export GIVEN=shell OTHER=hush A='one\nB=two'; eval \"$4\"; echo bye"
	h.env = append(h.env, "SHELL="+h.script("shell", profile))
	h.wantOutput("[one\nB=two][host][d][]1\n", "--shell-env", "A", "--shell-env", "GIVEN", "--shell-env", "B", "--",
		h.script("show", "#!/bin/sh\n"+`printf '[%s]' "$@" "$OTHER"; grep -c '' "$HOME/runs"`), "{var:A}", "{var:GIVEN}", "{var:B:-d}")
	h.wantError("your login shell does not set it", "--shell-env", "B", "--", "echo", "{var:B}")
	h.wantError("variable OTHER is not set", "--", "echo", "{var:OTHER}")
}

func TestAPrivateVariableReachesOnlyTheSecretsCommand(t *testing.T) {
	h := newHome(t, "SESSION=hush-key-of-the-vault")
	source := func(script string) []string {
		return []string{
			"--secret-command", "K=" + h.script("vault", "#!/bin/sh\n"+script), "--secret-env", "A={secret:K}", "--private-env", "SESSION",
			"--", h.script("server", "#!/bin/sh\n"+`echo "$A ${SESSION-unset}"`),
		}
	}
	h.wantOutput("21 unset\n", source(`echo ${#SESSION}`)...)
	h.wantError("bad key ${env:SESSION}", source(`echo "bad key $SESSION" >&2; exit 1`)...)
}
