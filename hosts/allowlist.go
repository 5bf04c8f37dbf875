package hosts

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
