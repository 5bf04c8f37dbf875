package serve

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mcpform/mcpform/internal/environ"

	"golang.org/x/sys/windows"

	"github.com/mcpform/mcpform/internal/runtime/serve/batch"
)

const defaultPath = ""

func (p program) command(ctx context.Context) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, p.path, p.args[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(environ.List{}, p.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true}
	if ext := strings.ToLower(filepath.Ext(p.path)); ext != ".cmd" && ext != ".bat" {
		return cmd, nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine, err = batch.CommandLine(p.path, p.args[1:])
	return cmd, err
}

// interpreter has nothing to find: Windows has no "#!" line.
func interpreter(string) string { return "" }

// LoginEnviron returns the variables that the user's programs start with, or none if Windows does not tell.
func LoginEnviron(context.Context, environ.List) environ.List {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token); err != nil {
		return nil
	}
	defer token.Close()
	env, _ := token.Environ(false)
	return env
}
