package reconcile_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// project returns an engine and a project's manifest, both in a new folder.
func project() (*reconcile.Engine, *schema.Manifest) {
	dir := must(os.MkdirTemp("", "example"))
	err := os.WriteFile(filepath.Join(dir, "mcpform.cue"), []byte(`
		scope: "project"
		hosts: ["cursor"]
		connectors: docs: server: {transport: "http", url: "https://docs.example.com/mcp"}`), 0o600)
	if err != nil {
		log.Fatal(err)
	}
	engine := &reconcile.Engine{Machine: must(hosts.Local()), DataDir: filepath.Join(dir, "state")}
	return engine, must(schema.Load([]string{dir}, schema.Options{Hosts: hosts.IDs()}))
}

func ExampleEngine_Plan() {
	engine, manifest := project()
	defer os.RemoveAll(manifest.Dir) //nolint:errcheck // it is a temporary folder

	plan := must(engine.Plan(manifest, reconcile.Options{}))
	for _, edit := range plan.Edits {
		fmt.Printf("%s\n%s", edit.File, edit.After.Bytes())
	}
	// Output:
	// .cursor/mcp.json
	// {
	//   "mcpServers": {
	//     "docs": {
	//       "url": "https://docs.example.com/mcp"
	//     }
	//   }
	// }
}

func ExampleEngine_Apply() {
	engine, manifest := project()
	defer os.RemoveAll(manifest.Dir) //nolint:errcheck // it is a temporary folder

	plan := must(engine.Plan(manifest, reconcile.Options{}))
	if err := engine.Apply(context.Background(), plan); err != nil {
		fmt.Println(err)
	}
	fmt.Println("in sync:", must(engine.Plan(manifest, reconcile.Options{})).InSync())

	for _, change := range must(engine.Rollback(manifest, 0, reconcile.Options{})).Changes {
		fmt.Println("a rollback would", change.Action, change.Name, "in", change.File)
	}
	// Output:
	// in sync: true
	// a rollback would delete docs in .cursor/mcp.json
}
