package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

func TestHook(t *testing.T) {
	params := scriptParams("hook")
	// "replace FILE OLD NEW" edits the first occurrence, as a user would.
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){
		"replace": func(ts *testscript.TestScript, _ bool, args []string) {
			text := ts.ReadFile(args[0])
			if !strings.Contains(text, args[1]) {
				ts.Fatalf("%s lacks %s", args[0], args[1])
			}
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o600))
		},
		// "appendhook FILE MATCHER" adds a group of the user's to the end of PreToolUse.
		"appendhook": func(ts *testscript.TestScript, _ bool, args []string) {
			text := ts.ReadFile(args[0])
			list := gjson.Get(text, "hooks.PreToolUse")
			end := list.Index + len(list.Raw) - 1
			group := `, {"matcher": "` + args[1] + `", "hooks": [{"type": "command", "command": "true"}]}`
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text[:end]+group+text[end:]), 0o600))
		},
		// "matchers FILE A|B" wants the groups of PreToolUse in that order.
		"matchers": func(ts *testscript.TestScript, _ bool, args []string) {
			var got []string
			for _, matcher := range gjson.Get(ts.ReadFile(args[0]), "hooks.PreToolUse.#.matcher").Array() {
				got = append(got, matcher.Str)
			}
			if strings.Join(got, "|") != args[1] {
				ts.Fatalf("the matchers are %q", got)
			}
		},
	}
	testscript.Run(t, params)
}
