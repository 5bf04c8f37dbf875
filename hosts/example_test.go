package hosts_test

import (
	"fmt"

	"github.com/mcpform/mcpform/hosts"
)

// A host's files can be worked out for any machine. [hosts.Local] gives this one.
func ExampleMachine_File() {
	mac := hosts.Bare("darwin", "/Users/you")
	host, _ := hosts.Find("vscode")
	fmt.Println(mac.File(&host.User, ""))
	fmt.Println(mac.File(&host.Project, "/Users/you/app"))
	// Output:
	// /Users/you/Library/Application Support/Code/User/mcp.json true
	// /Users/you/app/.vscode/mcp.json true
}
