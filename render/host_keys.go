package render

import (
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// HostKeys returns what the host, or its user, has saved in a server's entry.
func (s *Section) HostKeys(entry edit.Value) edit.Value {
	none := edit.Value{Kind: edit.Object}
	if s.ID != Servers {
		return none
	}
	return s.Merge(entry, none)
}

// Origin returns the scheme, host and port that a server's entry connects to, by
// itself or through the bridge. It is empty for a local server.
func Origin(entry edit.Value, readers []*hosts.Host) string {
	url := urlOf(entry, readers)
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return url // a variable holds it
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	scheme = strings.ToLower(scheme)
	host := strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:])
	usualPort := ":80"
	if scheme == "https" || scheme == "wss" {
		usualPort = ":443"
	}
	return scheme + "://" + strings.TrimSuffix(host, usualPort)
}

func urlOf(entry edit.Value, readers []*hosts.Host) string {
	d := anyReads(readers)
	server := ReadAsHost(entry, Target{Hosts: readers}, schema.User).Server
	if IsLauncher(server.Args) {
		spec, _ := cmdline.ParseServe(decode(d, entry).args[1:]) // what it refuses connects to nothing
		return spec.URL.String()
	}
	if server.Transport != "" {
		return server.URL.String()
	}
	// The entry is broken, as by another host's word for its type.
	for _, form := range d.Forms {
		if url := entry.Get(form.Key.Path()...).Text; url != "" && form.Transport != schema.Stdio {
			return url
		}
	}
	return ""
}
