package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// loadWith loads a manifest against the schema with one piece of its text replaced.
func loadWith(t *testing.T, old, replacement, manifest string) (*Manifest, error) {
	t.Helper()
	if !strings.Contains(source, old) {
		t.Fatalf("the schema has no %q", old)
	}
	changed := strings.Replace(source, old, replacement, 1)
	if strings.Contains(replacement, "list.") {
		changed = strings.Replace(changed, "import (", "import (\n\t\"list\"", 1)
	}
	file := writeFile(t, t.TempDir()+"/m.cue", manifest)
	sources := map[string][]byte{file: []byte(manifest)}
	return (&loader{opts: testOptions, schema: newDefinition(changed), files: []string{file}, sources: sources}).load()
}

func TestANewConstraintInTheSchemaTakesEffect(t *testing.T) {
	const stdio = `connectors: a: server: {transport: "stdio", command: "x"}` + "\n"
	const socket = `#ServerDef: #Stdio | #Remote | {transport!: "socket", path!: string, enabled: *true | bool}`
	for name, tc := range map[string]struct{ old, replacement, valid, faulty, want string }{
		"an if": {
			"\tcommand!:   _\n", "\tcommand!: _\n\tif command == \"docker\" {cwd!: _}\n",
			`connectors: a: server: {transport: "stdio", command: "docker", cwd: "a"}`,
			`connectors: a: server: {transport: "stdio", command: "docker"}`,
			"m.cue:1:16: connectors.a.server: cwd: field is required but not present",
		},
		"an if from the top to each connector": {
			"\tif scope ==", "\tif scope == \"project\" {connectors?: [string]: hooks?: error(\"no hooks here\")}\n\tif scope ==",
			stdio + `connectors: a: hooks: {}`, stdio + `connectors: a: hooks: {}, scope: "project", hosts: []`,
			"m.cue:2:16: connectors.a.hooks: no hooks here",
		},
		"a validator": {
			"args?: [...#Text]", "args?: [...#Text] & list.UniqueItems()",
			stdio + `connectors: a: server: args: ["a", "b"]`, stdio + `connectors: a: server: args: ["a", "a"]`,
			`m.cue:2:24: connectors.a.server.args: invalid value ["a","a"] (does not satisfy list.UniqueItems)`,
		},
		"a constraint on every branch": {
			"#ServerDef: #Stdio | #Remote", "#ServerDef: (#Stdio | #Remote) & {timeoutMs?: >=100, ...}",
			stdio + `connectors: a: server: timeoutMs: 100`, stdio + `connectors: a: platforms: alpha: server: timeoutMs: 99`,
			"m.cue:2:42: connectors.a.platforms.alpha.server.timeoutMs: 99 is not valid",
		},
		"a new branch": {
			"#ServerDef: #Stdio | #Remote", socket,
			`connectors: a: server: {transport: "socket", path: "/s"}`, `connectors: a: server: {transport: "socket", pth: "/s"}`,
			`m.cue:1:46: connectors.a.server.pth: unknown field "pth"; did you mean "path"?`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := loadWith(t, tc.old, tc.replacement, tc.valid)
			if err != nil || !m.Connectors[0].Server.Enabled {
				t.Errorf("want an enabled server, got %+v, %v", m, err)
			}
			_, err = loadWith(t, tc.old, tc.replacement, tc.faulty)
			if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want only %q", err, tc.want)
			}
		})
	}
}

func TestCUEsOwnWordsQuoteNoCredential(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	manifest := fmt.Sprintf(`connectors: a: server: {transport: "stdio", command: "x", args: [%q, %[1]q]}`, token)
	_, err := loadWith(t, "args?: [...#Text]", "args?: [...#Text] & list.UniqueItems()", manifest)
	fault, ok := errors.AsType[*Fault](err)
	if !ok || !strings.Contains(fault.Cause, "UniqueItems") || strings.Contains(err.Error()+fault.Cause, token) {
		t.Errorf("got %v", err)
	}
}

func TestAFaultHasItsPathApartFromItsCause(t *testing.T) {
	_, err := loadText(t, "m.cue", `connectors: "a.server.b": server: {transport: "stdio", command: "x", args: [1]}`)
	fault, ok := errors.AsType[*Fault](err)
	if !ok || fault.Path.String() != `connectors."a.server.b".server.args[0]` || !strings.HasPrefix(fault.Cause, "want a") {
		t.Errorf("got %#v", fault)
	}
}

func TestAnOverrideInheritsWhatItsTransportHas(t *testing.T) {
	for field, want := range map[string][2]bool{"env": {true, false}, "auth": {false, true}, "tools": {true, true}} {
		if got := [2]bool{Inherits(Stdio, field), Inherits(WS, field)}; got != want {
			t.Errorf("%s: stdio and ws give %v, want %v", field, got, want)
		}
	}
}

func TestAFaultIsNotEchoedByTheRulesThatDependOnIt(t *testing.T) {
	const stdio = `server: {transport: "stdio", command: "x"}, `
	for connector, want := range map[string]string{
		`server: transport: "stdio", platforms: alpha: server: {transport: "ws", url: "ws://x"}`: `"command" is missing`,
		stdio + `platforms: alpha: server: {transport: "htp", url: "http://x"}`:                  `did you mean "http"`,
		stdio + `hooks: SessionStart: [{context: " "}]`:                                          "want some text",
		`server: {transport: "ws", url: "http://x"}, platforms: alpha: server: enabled: false`:   "cannot use an http://",
	} {
		_, err := loadText(t, "m.cue", "connectors: a: {"+connector+"}")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %q", connector, err, want)
		}
	}
}

func TestAFaultBesideManyConnectorsHidesNoneOfTheirs(t *testing.T) {
	_, err := loadText(t, "m.cue", `import "list"
nam: "a"
for i in list.Range(0, 200, 1) {connectors: "s\(i)": server: {transport: "stdio", command: "x"}}
connectors: s0: hooks: Stop: [{}]
connectors: s199: server: cwd: 1`)
	if err == nil || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("want three faults, got %v", err)
	}
}
