package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/mcpform/mcpform/schema/ref"
)

// process is a local server and all that it starts.
type process struct {
	tree          *tree
	stdin, stdout *os.File
	stderr        *stream // nil if the server writes straight to the host's
	done          chan struct{}
	state         *os.ProcessState
	waitErr       error
}

// proc is a living process. Windows has no groups.
type proc struct {
	pid, parent, group int
	name               string
}

func startProcess(ctx context.Context, r *resolver) (*process, error) {
	prog, err := r.program(ctx)
	if err != nil {
		return nil, err
	}
	p, err := start(ctx, prog, r)
	if errors.Is(err, syscall.ENOEXEC) {
		// A script without "#!" is the shell's, as it is for execvp.
		prog.path, prog.args = "/bin/sh", append([]string{"sh", prog.path}, prog.args[1:]...)
		p, err = start(ctx, prog, r)
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf(`cannot run %q: the interpreter that it names is missing; check its "#!" line, which must not end in CRLF`, r.spec.Command[0])
	} else if err != nil {
		return nil, fmt.Errorf("cannot run %q: %w", r.spec.Command[0], rootCause(err))
	}
	return p, nil
}

// program resolves the server's command. It names every unset variable at once,
// and does so before a secret's source can prompt the user.
func (r *resolver) program(ctx context.Context) (program, error) {
	words, wordsErr := r.expandWords(ctx, append([]ref.Text{r.spec.Cwd}, r.spec.Command...))
	_, envErr := r.declared(ctx, false)
	if err := errors.Join(wordsErr, envErr); err != nil {
		return program{}, err
	}
	dir := words[0]
	if dir != "" {
		if _, err := os.Stat(dir + string(os.PathSeparator) + "."); err != nil {
			return program{}, fmt.Errorf("cannot start in %q: %w; create the folder or change cwd", r.spec.Cwd, rootCause(err))
		}
	}
	env := r.inheritedByServer()
	if dir != "" && env.Get("PWD") != "" { // some programs trust it over the real folder
		abs, err := filepath.Abs(dir)
		if err != nil {
			return program{}, err
		}
		env = env.With("PWD", abs)
	}
	declared, err := r.declared(ctx, true)
	if err != nil {
		return program{}, err
	}
	return r.find(ctx, r.spec.Command, dir, slices.Concat(env, declared))
}

func start(ctx context.Context, prog program, r *resolver) (*process, error) {
	cmd, err := prog.command(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	var ours, theirs []*os.File
	defer func() { closeAll(theirs...) }()
	for i := range 3 {
		read, write, err := os.Pipe()
		if err != nil {
			closeAll(ours...)
			return nil, err
		}
		if i == 0 {
			read, write = write, read
		}
		ours, theirs = append(ours, read), append(theirs, write)
	}
	p := &process{stdin: ours[0], stdout: ours[1], done: make(chan struct{})}
	_ = p.stdin.Fd() // makes it blocking, which passes a large message faster than the poller
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	direct, isFile := r.cfg.Stderr.(*os.File)
	if isFile = isFile && r.stderr.Idle(); isFile {
		cmd.Stderr = direct
	}
	if p.tree, err = startTree(cmd); err != nil {
		closeAll(ours...)
		return nil, err
	}
	if isFile {
		closeAll(ours[2])
	} else {
		p.stderr = follow(ours[2], func(from io.Reader) error {
			if _, err := io.Copy(r.stderr, from); err == nil {
				return nil
			}
			_, err := io.Copy(io.Discard, from) // a closed log must not block the server
			return err
		})
	}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.As(err, new(*exec.ExitError)) {
			p.waitErr = err
		}
		p.state = cmd.ProcessState
	}()
	return p, nil
}

func (p *process) Read(b []byte) (int, error)  { return p.stdout.Read(b) }
func (p *process) Write(b []byte) (int, error) { return p.stdin.Write(b) }
func (p *process) exited() <-chan struct{}     { return p.done }

func (p *process) stop(ctx context.Context, delivered <-chan struct{}) {
	p.tree.survey()
	if ctx.Err() == nil {
		go func() {
			<-delivered
			closeAll(p.stdin) // may wait for a write that the server does not take
		}()
		select {
		case <-p.done:
		case <-ctx.Done():
		case <-time.After(grace):
		}
	}
	p.tree.signal(stopSignal(ctx))
	go closeAll(p.stdin)
	if !p.ended(grace) {
		p.tree.signal(syscall.SIGKILL)
		p.ended(grace)
	}
	p.tree.release()
	if p.stderr != nil {
		ctx, cancel := context.WithTimeout(ctx, grace/2) // some hosts never read it
		defer cancel()
		_ = p.stderr.drain(ctx) // the outcome does not depend on the log
	}
}

// ended waits for the server and then for the rest of its tree.
func (p *process) ended(limit time.Duration) bool {
	late := time.After(limit)
	select {
	case <-p.done:
	case <-late:
		return false
	}
	for p.tree.alive() {
		select {
		case <-time.After(pollInterval):
		case <-late:
			return false
		}
	}
	return true
}

func (p *process) result(error) (int, error) {
	select {
	case <-p.done:
	default:
		return 0, errors.New("the server could not be stopped")
	}
	if p.waitErr != nil {
		return 0, p.waitErr
	}
	if status, ok := p.state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return p.state.ExitCode(), nil
}
