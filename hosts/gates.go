package hosts

import "github.com/mcpform/mcpform/schema/kinds"

// Gate is state that a host keeps outside a server's entry, and that decides
// whether it starts the server. mcpform reads it and never writes it.
type Gate struct {
	// Scope is empty if the gate holds in both.
	Scope kinds.Scope
	// The gate is shut while none of Needs holds, or while one of ShutBy does.
	Needs, ShutBy []Setting
	// Problem words the shut gate, and Fix the step that opens it.
	Problem, Fix string
}

// Setting is a value in a host's file, or in its environment.
type Setting struct {
	// In lists the candidates for the file, which is TOML or YAML if its name says
	// so and else JSON. The first that applies wins. Without it, Key names a variable.
	In  []Path
	Key []string
	// Holds is the value, or an item of the list, at Key.
	Holds string
	// Reach tells which folders a [FolderMark] in Key or Holds covers.
	Reach Reach
	// Unless, at the Key of a nearer folder, takes the setting back.
	Unless string
}

// What a [Setting] has in the place of the working folder and of the server's name.
const (
	FolderMark = "$FOLDER"
	NameMark   = "$NAME"
)

// Reach is how far a setting for one folder extends.
type Reach uint8

// The reaches.
const (
	Repository Reach = iota // the folder and, if it is a git work tree's root, all of that
	Subfolders              // the folder and all under it
	Siblings                // the folder's parent and all under that
)

func untrusted(scope kinds.Scope, needs ...Setting) Gate {
	const fix = "start the host here, and " + trustFolder
	return Gate{Scope: scope, Needs: needs, Problem: "the host does not trust this folder", Fix: fix}
}

func switchedOff(fix string, by ...Setting) Gate {
	return Gate{ShutBy: by, Problem: "the server is turned off in the host's own settings", Fix: fix}
}

// excluded is the list of servers that Gemini CLI and its forks do not start.
func excluded(user, project []Path) Gate {
	key := []string{"mcp", "excluded"}
	return switchedOff("take it out of mcp.excluded in its settings.json",
		Setting{In: user, Key: key, Holds: NameMark}, Setting{In: project, Key: key, Holds: NameMark})
}

// AllowList is how administrators limit the servers that a host starts.
// mcpform reads it and never writes it.
type AllowList struct {
	Form ListForm
	// Managed are the administrator's files. All that exist count, and a name may hold a "*".
	Managed []Path
	// Allow and Deny are the keys of the two lists in them.
	Allow, Deny Key
	// AlsoAllow and AlsoDeny are the user's and the project's files in which those keys count too.
	AlsoAllow, AlsoDeny []Path
	// ManagedOnly, if true in a managed file, puts AlsoAllow out of use.
	ManagedOnly Key
	// Lockout turns off all of the user's and the project's servers if, in a
	// managed file, it is or lists one of LockoutBy.
	Lockout   Key
	LockoutBy []string
	// Exclusive is a file of servers whose mere existence turns off all others.
	Exclusive []Path
}

// ListForm is how an [AllowList] names servers.
type ListForm uint8

// The forms.
const (
	// NameList is a list of names. A server must be in that of every file.
	NameList ListForm = iota
	// RuleList is a list of objects with a serverName, a serverCommand or a serverUrl.
	// The lists of all files are joined. A name admits a server only while no rule
	// is about commands, or for a remote server about URLs.
	RuleList
	// IdentityTable maps each name to the command or the URL that it must have.
	IdentityTable
)
