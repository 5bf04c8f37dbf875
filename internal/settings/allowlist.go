package settings

import (
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
)

// Server is what an allow-list sees of an entry: its name, and its command line or its URL.
type Server struct {
	Name    string
	Command []string
	URL     string
}

// AllowList is a host's allow-list as it stands on this machine.
type AllowList struct {
	form   hosts.ListForm
	getenv func(string) string
	// lockout is the file that turns off all servers, if there is one.
	lockout     string
	allow, deny []list
}

// list is the value of a list's key in one file.
type list struct {
	file string
	edit.Value
}

// AllowList reads a host's allow-list. It returns nil if nothing limits the host's servers.
func (s *Reader) AllowList(h *hosts.Host) *AllowList {
	source := h.AllowList
	if source == nil {
		return nil
	}
	managed := s.machine.Existing(source.Managed, s.dir)
	allowFiles := managed
	if s.firstWith(managed, source.ManagedOnly, "true") == "" {
		allowFiles = slices.Concat(managed, s.machine.Existing(source.AlsoAllow, s.dir))
	}
	a := &AllowList{
		form:    source.Form,
		getenv:  s.machine.Getenv,
		lockout: s.firstWith(managed, source.Lockout, source.LockoutBy...),
		allow:   s.lists(allowFiles, source.Allow),
		deny:    s.lists(slices.Concat(managed, s.machine.Existing(source.AlsoDeny, s.dir)), source.Deny),
	}
	if exclusive := s.machine.Existing(source.Exclusive, s.dir); len(exclusive) > 0 {
		a.lockout = exclusive[0]
	}
	if a.lockout == "" && len(a.allow)+len(a.deny) == 0 {
		return nil
	}
	return a
}

func (s *Reader) lists(files []string, key hosts.Key) []list {
	if key == "" {
		return nil
	}
	var found []list
	for _, file := range files {
		if v := s.Read(file, key.Path()); v.Kind != edit.Absent && v.Kind != edit.Null {
			found = append(found, list{file, v})
		}
	}
	return found
}

// firstWith returns the first file in which a key is, or lists, one of the values.
func (s *Reader) firstWith(files []string, key hosts.Key, values ...string) string {
	for _, l := range s.lists(files, key) {
		if slices.ContainsFunc(values, func(value string) bool { return l.Text == value || l.has(value) }) {
			return l.file
		}
	}
	return ""
}

func (l list) has(text string) bool {
	return slices.ContainsFunc(l.Items, func(item edit.Value) bool { return item.Text == text })
}

// Lockout returns the file that turns off all of the user's and the project's servers, if any.
func (a *AllowList) Lockout() string { return a.lockout }

// DeniedBy returns the file whose deny-list has the server, if any.
func (a *AllowList) DeniedBy(server Server) string {
	for _, l := range a.deny {
		byName := a.form == hosts.NameList && l.has(server.Name)
		if byName || a.form == hosts.RuleList && a.matchesRule(l.Items, server, true) {
			return l.file
		}
	}
	return ""
}

// MissingFrom returns the file whose allow-list would have to admit the server, if any.
func (a *AllowList) MissingFrom(server Server) string {
	for _, l := range a.allow {
		if !a.admits(l, server) {
			return l.file
		}
	}
	return ""
}

func (a *AllowList) admits(l list, server Server) bool {
	switch a.form {
	case hosts.NameList:
		return len(l.Items) == 0 || l.has(server.Name)
	case hosts.IdentityTable:
		return matchesIdentity(l.Get(server.Name, "identity"), server)
	default:
		var rules []edit.Value
		for _, each := range a.allow {
			rules = append(rules, each.Items...)
		}
		key := commandRule
		if server.URL != "" {
			key = urlRule
		}
		byName := !slices.ContainsFunc(rules, func(rule edit.Value) bool { return rule.Get(key).Kind != edit.Absent })
		return a.matchesRule(rules, server, byName)
	}
}
