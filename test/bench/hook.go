package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

// Hook compares one answer of "mcpform hook" with the cheapest run of the binary.
func (s *suite) Hook() error {
	h, err := s.newHome(map[string]string{"judge.sh": `echo '{"decision": "deny"}'`})
	if err != nil {
		return err
	}
	const guard = "mcpform hook --connector db --host claude-code --event PreToolUse --matcher drop_* "
	times, err := race(200,
		h.answers("mcpform version", "mcpform"),
		h.answers(guard+"--decision deny", `"deny","permissionDecisionReason":"A hook`),
		h.answers(guard+"-- sh judge.sh", `"deny","permissionDecisionReason":"A hook`),
	)
	if err != nil {
		return err
	}
	table("Hooks, from start to exit", "Hook", "mcpform version", "mcpform hook", "Ratio")
	row("A fixed decision", ms(times[0]), ms(times[1]), ratio(times[1], times[0]))
	row("A shell script", ms(times[0]), ms(times[2]), ratio(times[2], times[0]))
	return nil
}

// answers is the trial that sends a command one event, and checks what it prints.
func (h home) answers(line, want string) trial {
	return func() (time.Duration, error) {
		cmd, err := h.command(strings.Fields(line)...)
		if err != nil {
			return 0, err
		}
		cmd.Stdin = strings.NewReader(`{"session_id": "s", "cwd": "/", "tool_name": "mcp__db__drop_table", "tool_input": {"table": "users"}}`)
		start := time.Now()
		out, err := cmd.Output()
		if err == nil && !bytes.Contains(out, []byte(want)) {
			err = fmt.Errorf("%s printed %s", line, out)
		}
		return time.Since(start), err
	}
}
