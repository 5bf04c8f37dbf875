package process

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/runtime/process/batch"
)

const defaultPath = ""

func (p Program) command() (*exec.Cmd, error) {
	cmd := exec.Command(p.path, p.Args[1:]...)
	cmd.Dir, cmd.Env = p.Dir, append(environ.List{}, p.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true}
	if ext := strings.ToLower(filepath.Ext(p.path)); ext != ".cmd" && ext != ".bat" {
		return cmd, nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine, err = batch.CommandLine(p.path, p.Args[1:])
	return cmd, err
}

// interpreter has nothing to find: Windows has no "#!" line.
func interpreter(string) string { return "" }

// LoginEnviron returns the variables that the user's programs start with, or none if Windows does not tell.
func LoginEnviron(context.Context, environ.List) environ.List {
	var token windows.Token
	const access = windows.TOKEN_QUERY | windows.TOKEN_DUPLICATE
	if err := windows.OpenProcessToken(windows.CurrentProcess(), access, &token); err != nil {
		return nil
	}
	defer token.Close()
	env, _ := token.Environ(false)
	return env
}
