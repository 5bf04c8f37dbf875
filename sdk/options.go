package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// ErrNoClaude reports that Claude Code is not installed.
var ErrNoClaude = errors.New("cannot find Claude Code")

// Options are what a [Query] may use. The zero value is a model with no tools.
type Options struct {
	// Servers run in this process. A key is the server's part of a tool's full
	// name, mcp__KEY__tool, and may hold ASCII letters, digits, "-" and "_".
	Servers map[string]*Server
	// Manifest is a manifest's file or folder. Its connectors join in as Claude
	// Code would get them from "mcpform apply".
	Manifest string
	// Tags set the manifest's fields marked @tag(key), each as "key=value".
	Tags []string

	// AllowedTools are the only tools of Servers and Manifest that can run. Each is
	// a bare name, mcp__server__tool, or mcp__server__* for all of a server's.
	// A name that fits no tool, or several, is an error.
	AllowedTools []string
	// BuiltinTools are the only tools of Claude Code's own that can run, such as
	// "Read". Each is allowed as a whole.
	BuiltinTools []string

	// Model is an alias or a full name. The default is the user's.
	Model string
	// SystemPrompt is empty by default: Claude Code's own is not used.
	SystemPrompt string
	// MaxTurns, if positive, ends the query with an error after so many turns.
	MaxTurns int

	// Claude is the program to run. The default is "claude" on the PATH.
	Claude string
	// Launcher is the mcpform binary, for connectors that need it. The default is the
	// manifest's launcher, or else $MCPFORM_HOME/bin/mcpform, or else mcpform on the PATH.
	Launcher string
	// Dir and Env are Claude Code's folder and whole environment, as in [exec.Cmd].
	Dir string
	Env []string
	// Stderr, if set, gets Claude Code's standard error.
	Stderr io.Writer
}

func (o *Options) check() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(o.Servers)) {
		if name == "" || claudeName(name) != name {
			errs = append(errs, fmt.Errorf(`Options.Servers: the key %q will not do in a tool's name; `+
				`use ASCII letters, digits, "-" and "_"`, name))
		}
		if err := o.Servers[name].Err(); err != nil {
			errs = append(errs, fmt.Errorf("Options.Servers[%q]: %w", name, err))
		}
	}
	for _, name := range o.BuiltinTools {
		if name == "" || claudeName(name) != name || !unicode.IsUpper(rune(name[0])) {
			errs = append(errs, fmt.Errorf(`Options.BuiltinTools: %q is not the name of one of Claude's own tools, `+
				`such as "Read"`, name))
		}
	}
	// On Windows claude may be a batch file, where these would be syntax.
	if strings.ContainsAny(o.Model, "\"%&|<>^!()\r\n") {
		errs = append(errs, fmt.Errorf("%q is not a model's name", o.Model))
	}
	return errors.Join(errs...)
}

// environ is Claude Code's environment.
func (o *Options) environ() []string {
	return (&exec.Cmd{Dir: o.Dir, Env: o.Env}).Environ()
}

// fixedVariables are the variables that neither the environment nor the user's settings may change.
var fixedVariables = map[string]string{
	// These two modes skip hooks, the guard among them.
	"CLAUDE_CODE_SIMPLE":    "0",
	"CLAUDE_CODE_SAFE_MODE": "0",
	// Work in the background would outlast the result, and with it the tools.
	"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
}

// command prepares Claude Code. Whatever may be private goes into files in dir,
// since every user of the machine can read a command line.
func (o *Options) command(ctx context.Context, dir string, joined *connectors) (*exec.Cmd, error) {
	program, err := findProgram(cmp.Or(o.Claude, "claude"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w; install it, or set Options.Claude", ErrNoClaude, err)
	}
	servers := map[string]any{}
	for name := range o.Servers {
		servers[name] = map[string]string{"name": name, "type": "sdk"}
	}
	for _, item := range joined.items {
		servers[item.Name] = item.Value
	}
	overrides := settings{Env: fixedVariables, Hooks: joined.hooks}
	if len(joined.hooks) > 0 {
		overrides.DisableHooks = new(false)
	}
	config, configErr := json.Marshal(map[string]any{"mcpServers": servers})
	overridden, settingsErr := json.Marshal(overrides)
	if err := errors.Join(configErr, settingsErr); err != nil {
		return nil, err
	}

	args := []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--no-session-persistence",
		"--strict-mcp-config", "--permission-mode=dontAsk", "--tools=" + strings.Join(o.BuiltinTools, ","),
		// The user's settings may hold the way to log in. A folder's own would run its
		// hooks, and in this mode nobody is asked whether to trust it.
		"--setting-sources=user",
	}
	if o.Model != "" {
		args = append(args, "--model="+o.Model)
	}
	if o.MaxTurns > 0 {
		args = append(args, fmt.Sprint("--max-turns=", o.MaxTurns))
	}
	files := map[string][]byte{"mcp-config": config, "settings": overridden, "system-prompt-file": []byte(o.SystemPrompt)}
	for flag, content := range files {
		file := filepath.Join(dir, flag)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--"+flag+"="+file)
	}

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = o.Dir, o.Stderr
	// With CLAUDECODE it would take itself for a part of the Claude Code that runs this program.
	cmd.Env = slices.DeleteFunc(o.environ(), func(v string) bool { return strings.HasPrefix(v, "CLAUDECODE=") })
	for name, value := range fixedVariables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd, nil
}

// findProgram returns an absolute path, which holds in any folder.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
