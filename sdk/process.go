package sdk

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
	"github.com/mcpform/mcpform/internal/tail"
)

const (
	// stopLimit is how long Claude Code, and then the tools, get to stop.
	stopLimit = 3 * time.Second
	// tailBytes is how much of standard error an error message quotes.
	tailBytes = 2000
)

// process is a child that is written to and read from in lines.
type process struct {
	input *queue[[]byte]
	// exited is closed after the last line of output, and then ending is set.
	exited chan struct{}
	ending error
	group  sync.WaitGroup
}

// start runs cmd, which came from exec.CommandContext, and passes each line of
// its output to onLine, in order.
func (p *process) start(cmd *exec.Cmd, onLine func([]byte), onExit func()) error {
	stderr := &tail.Buffer{Limit: tailBytes}
	if cmd.Stderr == nil {
		cmd.Stderr = io.Discard
	}
	cmd.Stdout, cmd.Stderr = &jsonrpc.LineWriter{OnLine: onLine}, io.MultiWriter(stderr, cmd.Stderr)
	cmd.WaitDelay = stopLimit
	cmd.Cancel = func() error {
		// Asked this way, Claude Code stops its servers. Windows has no such signal.
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", cmd.Path, err)
	}
	p.group.Go(func() {
		defer stdin.Close()
		for {
			line, err := p.input.pop(context.Background())
			if err == nil {
				_, err = stdin.Write(line)
			}
			if err != nil {
				return // a child that has stopped reading explains itself by its exit
			}
		}
	})
	p.group.Go(func() {
		p.ending = cmd.Wait()
		if p.ending == nil {
			p.ending = &exec.ExitError{ProcessState: cmd.ProcessState}
		}
		said, _ := stderr.Text()
		said = strings.TrimSpace(strings.ToValidUTF8(said, ""))
		if said != "" {
			p.ending = fmt.Errorf("%w: %s", p.ending, said)
		}
		p.input.close()
		close(p.exited)
		onExit()
	})
	return nil
}
