package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
	"github.com/mcpform/mcpform/internal/tail"
)

const (
	// startLimit is how long Claude Code and the connectors get to start.
	startLimit = 3 * time.Minute
	pollEvery  = 50 * time.Millisecond
)

// Query has the installed Claude Code answer a prompt, and yields each message up
// to the [ResultMessage]. An error comes last, with a nil message.
//
// Nothing starts before the loop does. By the time it is left, in whatever way,
// Claude Code has ended and the tools have been cancelled and waited for. Tools
// run on other goroutines, also during the loop's body, and see the values of ctx.
func Query(ctx context.Context, prompt string, options Options) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		if err := query(ctx, prompt, &options, func(m Message) bool { return yield(m, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// query returns nil once yield has returned false.
func query(ctx context.Context, prompt string, o *Options, yield func(Message) bool) error {
	if strings.TrimSpace(prompt) == "" {
		return errors.New("the prompt is empty")
	}
	if err := o.check(); err != nil {
		return err
	}
	joined, err := o.connectors()
	if err != nil {
		return err
	}
	for _, note := range joined.losses {
		wanted := yield(&NoteMessage{note})
		if !wanted {
			return nil
		}
	}
	if len(joined.items) == 0 {
		// All tools are known already, so a wrong name need not cost a start.
		if _, err := newCatalog(o.Servers).permit(o.AllowedTools, o.BuiltinTools); err != nil {
			return err
		}
	}

	dir, err := os.MkdirTemp("", "mcpform-query-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the outcome of the query matters more
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd, err := o.command(ctx, dir, joined)
	if err != nil {
		return err
	}
	c := newConversation(ctx, stop, o.Servers)
	if err := c.start(cmd); err != nil {
		return err
	}
	defer func() {
		stop(nil)
		c.group.Wait()
		c.servers.wait()
	}()

	if err := c.prepare(ctx, o, joined); err != nil {
		return c.explain(err)
	}
	c.send(sent{Type: "user", Composed: true, Message: &userTurn{Role: "user", Content: prompt}})
	return c.explain(c.stream(ctx, yield))
}

func newConversation(ctx context.Context, fail context.CancelCauseFunc, servers map[string]*Server) *conversation {
	c := &conversation{
		input: newQueue[[]byte](), exited: make(chan struct{}), fail: fail,
		messages: newQueue[Message](), responses: newQueue[response[json.RawMessage]](),
	}
	c.servers = &hosted{ctx: ctx, servers: servers, permits: c.permits, answer: c.answer}
	return c
}

// prepare settles which tools may run, before the model hears anything.
func (c *conversation) prepare(ctx context.Context, o *Options, joined *connectors) error {
	late := fmt.Errorf("claude and its servers did not start within %v", startLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, late)
	defer cancel()
	hooks := map[string][]callbacks{"PreToolUse": {{IDs: []string{"guard"}}}}
	if err := c.ask(ctx, controlRequest{Subtype: "initialize", Hooks: hooks}, nil); err != nil {
		return err
	}
	offered := newCatalog(o.Servers)
	offered.denials = joined.denials
	if len(joined.items) > 0 {
		if err := c.addConnectors(ctx, offered); err != nil {
			return err
		}
	}
	rules, err := offered.permit(o.AllowedTools, o.BuiltinTools)
	if err != nil {
		return err
	}
	c.rules.Store(rules)
	return c.ask(ctx, controlRequest{Subtype: "apply_flag_settings", Settings: &settings{Permissions: rules}}, nil)
}

type connectorStatus struct {
	ServerStatus
	Error string
	Tools []struct{ Name string }
}

// addConnectors waits until each connector has listed its tools or failed.
func (c *conversation) addConnectors(ctx context.Context, offered *catalog) error {
	for {
		var status struct{ MCPServers []connectorStatus }
		if err := c.ask(ctx, controlRequest{Subtype: "mcp_status"}, &status); err != nil {
			return err
		}
		inProcess := func(s connectorStatus) bool { return c.servers.servers[s.Name] != nil }
		list := slices.DeleteFunc(status.MCPServers, inProcess)
		if !slices.ContainsFunc(list, func(s connectorStatus) bool { return s.Status == "pending" }) {
			for _, s := range list {
				offered.add(s)
			}
			return nil
		}
		time.Sleep(pollEvery)
	}
}

func (c *conversation) stream(ctx context.Context, yield func(Message) bool) error {
	for {
		message, err := c.messages.pop(ctx)
		if err != nil {
			return err
		}
		result, last := message.(*ResultMessage)
		if last {
			c.finish(ctx)
		}
		wanted := yield(message)
		if wanted && last && result.IsError {
			return fmt.Errorf("the query failed: %s", result.failure())
		}
		if !wanted || last {
			return nil
		}
	}
}

// finish lets Claude Code end by itself, which runs its last hooks and stops its servers.
func (c *conversation) finish(ctx context.Context) {
	c.input.close()
	select {
	case <-c.exited:
	case <-ctx.Done():
	case <-time.After(stopLimit):
	}
}

const (
	// stopLimit is how long Claude Code, and then the tools, get to stop.
	stopLimit = 3 * time.Second
	// tailBytes is how much of standard error an error message quotes.
	tailBytes = 2000
)

// start runs cmd, which came from exec.CommandContext, and receives each line of its output, in order.
func (c *conversation) start(cmd *exec.Cmd) error {
	stderr := &tail.Buffer{Limit: tailBytes}
	if cmd.Stderr == nil {
		cmd.Stderr = io.Discard
	}
	cmd.Stdout, cmd.Stderr = &jsonrpc.LineWriter{OnLine: c.receive}, io.MultiWriter(stderr, cmd.Stderr)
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
	c.group.Go(func() {
		defer stdin.Close()
		for {
			line, err := c.input.pop(context.Background())
			if err == nil {
				_, err = stdin.Write(line)
			}
			if err != nil {
				return // a child that has stopped reading explains itself by its exit
			}
		}
	})
	c.group.Go(func() {
		c.ending = cmd.Wait()
		if c.ending == nil {
			c.ending = &exec.ExitError{ProcessState: cmd.ProcessState}
		}
		said, _ := stderr.Text()
		said = strings.TrimSpace(strings.ToValidUTF8(said, ""))
		if said != "" {
			c.ending = fmt.Errorf("%w: %s", c.ending, said)
		}
		c.input.close()
		close(c.exited)
		c.messages.close()
		c.responses.close()
	})
	return nil
}
