package main

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Guard times a small call through the launcher's guards.
func (s *suite) Guard() (err error) {
	h, err := s.newHome(nil)
	if err != nil {
		return err
	}
	direct, err := helper("EchoTool")
	if err != nil {
		return err
	}
	var trials []trial
	for _, flags := range []string{"", "--guard-deny other", "--guard-run echo --guard-command true"} {
		line := strings.Fields("mcpform serve --connector echo --host bench " + flags + " --")
		c, startErr := h.startEcho(slices.Concat(line, direct))
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, c.close()) }()
		trials = append(trials, func() (time.Duration, error) { return c.call(20, 50) })
	}
	t, err := race(21, append(trials, func() (time.Duration, error) { return h.time("true") })...)
	if err != nil {
		return err
	}
	table("A small call through the launcher", "No guard", "A guard of other tools", "A guard's command", "That command alone")
	row(micros(t[0]), micros(t[1]), micros(t[2]), micros(t[3]))
	return nil
}
