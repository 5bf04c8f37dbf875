package render

import (
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// launcher is how a file calls mcpform.
type launcher struct {
	// path is the program as a manifest has it, and command as the file does.
	path    ref.Text
	command string
	// stable is set if it is [Target.Launcher].
	stable bool
	// note is empty unless there is something to say.
	note Note
}

func (r *renderer) findLauncher() launcher {
	onPath := func(level Level, reason string) launcher {
		return launcher{path: ref.Plain("mcpform"), command: "mcpform", note: newNote("launcher", level, reason)}
	}
	path := r.anchorPath(r.manifest.Launcher)
	stable := len(path) == 0
	if stable && r.Portable {
		return onPath(Info, "needs mcpform on the PATH of everyone who uses this file")
	}
	if stable {
		path = ref.Plain(r.Launcher)
	}
	if literal, ok := path.Literal(); ok && r.dialect.JoinsWords && r.Machine.OS == "windows" {
		path = ref.Plain(strings.ReplaceAll(literal, `\`, "/"))
	}

	command, why := r.hostText(path, hosts.InCommand)
	switch {
	case why == "":
		return launcher{path: path, command: command, stable: stable}
	case why == whyRewritten:
		note := newNote("launcher", Skipped, "the host would alter the launcher's path")
		return launcher{note: note.WithFix(`set "launcher" to a plainer one`)}
	case path[0].Kind == ref.Root && r.manifest.Scope == schema.Project:
		const reason = "the launcher's path is relative, so it is found only if the host starts in the project's root"
		note := newNote("launcher", Downgraded, reason).WithFix(`put mcpform on the PATH and remove "launcher"`)
		return launcher{path: path, command: path.String(), note: note}
	}
	return onPath(Downgraded, "the host cannot resolve the launcher's path, so mcpform must be on the PATH")
}
