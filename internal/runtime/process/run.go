package process

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Run runs a program to its end, and returns its exit status. What it leaves
// running in the background is its own business. If ctx ends first, Run kills it
// with all that it has started, and returns the cause.
func (p Program) Run(ctx context.Context, input []byte, stdout, stderr io.Writer) (int, error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	proc, err := p.Start(stderr)
	if err != nil {
		return 0, err
	}
	defer proc.tree.release()
	go func() {
		_, _ = proc.Write(input) // it need not read that
		closeAll(proc.stdin)
	}()
	output := copyPipe(stdout, proc.stdout)
	select {
	case <-proc.done:
	case <-ctx.Done():
		proc.kill()
		return 0, context.Cause(ctx)
	}
	var log sync.WaitGroup
	log.Go(func() { _ = proc.stderr.Drain(ctx) }) // the outcome does not depend on the log
	outputErr := output.Drain(ctx)
	log.Wait()
	status, err := proc.Status()
	return status, errors.Join(err, outputErr)
}
