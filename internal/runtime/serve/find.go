package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/environ"

	"github.com/mcpform/mcpform/schema/ref"
)

// program is a command that is ready to start.
type program struct {
	path string
	args []string // starting with the name that it was called by
	dir  string
	env  environ.List
}

// find locates a command, and the interpreter that it names if it is a script.
// A desktop host starts us without the PATH that the user's shell sets up, so a
// launch that would fail asks that shell. One that works is left as it is.
func (r *resolver) find(ctx context.Context, words []ref.Text, dir string, env environ.List) (program, error) {
	args, err := r.expandWords(ctx, words)
	if err != nil {
		return program{}, err
	}
	p := program{args: args, dir: dir, env: env}
	missing := p.locate(words[0])
	if missing == nil {
		return p, nil
	}
	if p.path == "" && !isBareName(args[0]) {
		return program{}, missing
	}
	if slices.ContainsFunc(r.spec.Env, func(v ref.Pair) bool { return environ.SameName(v.Name, "PATH") }) {
		return program{}, fmt.Errorf("%w that the connector's env sets; add its folder there", missing)
	}
	// nvm and its like keep node beside npx, and that node is the one that fits.
	if p.path != "" {
		if beside := p.prependPath(filepath.Dir(p.path)); beside.locate(words[0]) == nil {
			return beside, nil
		}
	}
	searched := "that the host gave us"
	if shellPath := r.loginEnviron().Get("PATH"); shellPath != "" {
		p = p.prependPath(shellPath)
		if missing = p.locate(words[0]); missing == nil {
			return p, nil
		}
		searched += " or on that of your login shell"
	}
	return program{}, fmt.Errorf("%w %s; install it, or name its folder in the connector's env.PATH", missing, searched)
}

func (p program) prependPath(dirs string) program {
	if old := p.env.Get("PATH"); old != "" {
		dirs += string(os.PathListSeparator) + old
	}
	p.env = p.env.With("PATH", dirs)
	return p
}

// locate sets p.path, or says what is missing. It spells the command as the
// manifest does, so that no variable's value shows.
func (p *program) locate(name ref.Text) error {
	var err error
	if p.path, err = p.lookPath(p.args[0]); err != nil {
		if isBareName(p.args[0]) {
			return fmt.Errorf("%q is not on the PATH", name)
		}
		return fmt.Errorf("cannot run %q: %w", name, rootCause(err))
	}
	if needs := interpreter(p.path); needs != "" {
		if _, err := p.lookPath(needs); err != nil {
			return fmt.Errorf("%q needs %q, which is not on the PATH", name, needs)
		}
	}
	return nil
}

func isBareName(command string) bool {
	return !strings.ContainsAny(command, "/"+string(os.PathSeparator))
}

// lookPath is [exec.LookPath] with the program's PATH and folder instead of ours.
func (p program) lookPath(name string) (string, error) {
	try := func(path string) (string, error) {
		if !filepath.IsAbs(path) {
			var err error
			if path, err = filepath.Abs(filepath.Join(p.dir, path)); err != nil {
				return "", err
			}
		}
		return exec.LookPath(path)
	}
	if !isBareName(name) {
		return try(name)
	}
	list, set := p.env.Lookup("PATH")
	if !set {
		list = defaultPath
	}
	for _, dir := range filepath.SplitList(list) {
		if dir == "" {
			continue // a stray separator, which must not let a project's files stand in for programs
		}
		if path, err := try(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// rootCause strips the paths, which may hold a variable's value, from an error.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
