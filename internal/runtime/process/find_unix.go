//go:build unix

package process

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/tail"
)

// defaultPath is what execvp searches when PATH is unset.
const defaultPath = "/usr/bin:/bin"

// shellDeadline is long for a shell's start-up files and short for a host.
const shellDeadline = 8 * time.Second

func (p Program) command() (*exec.Cmd, error) {
	return &exec.Cmd{Path: p.path, Args: p.Args, Dir: p.Dir, Env: append(environ.List{}, p.Env...)}, nil
}

// interpreter returns NAME for a script that begins "#!/usr/bin/env NAME".
func interpreter(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return "" // it may be executable all the same
	}
	defer closeAll(f)
	start := make([]byte, 256)
	n, err := f.Read(start)
	line, _, _ := strings.Cut(string(start[:n]), "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if err != nil || !isScript || len(words) < 2 || !strings.HasSuffix(words[0], "/env") {
		return ""
	}
	if words[1] == "-S" && len(words) > 2 {
		words = words[1:]
	}
	if strings.HasPrefix(words[1], "-") || strings.ContainsAny(words[1], `=$"'\/`) {
		return "" // env has more to do than a look-up
	}
	return words[1]
}

// LoginEnviron returns the variables of the user's shell, or none if it does not tell.
// Version managers hook into the files that only an interactive shell reads.
func LoginEnviron(ctx context.Context, env environ.List) environ.List {
	const marker = "mcpform-environment"
	ctx, cancel := context.WithTimeout(ctx, shellDeadline)
	defer cancel()
	shell := cmp.Or(env.Get("SHELL"), "/bin/sh")
	cmd := exec.CommandContext(ctx, shell, "-l", "-i", "-c", "echo "+marker+"; /usr/bin/env -0")
	out := &tail.Buffer{Limit: 1 << 20}
	cmd.Env, cmd.Stdout, cmd.WaitDelay = env, out, Grace/4
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or it would take the host's terminal
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	_ = cmd.Run() // start-up files fail in many harmless ways; only the output counts
	printed, _ := out.Text()
	_, listing, _ := strings.Cut(printed, marker+"\n")
	entries := strings.Split(listing, "\x00")
	return entries[:len(entries)-1] // the last is what the shell printed on its way out
}
