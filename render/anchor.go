package render

import (
	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema/ref"
)

// manifestDir is the path of the manifest's folder.
var manifestDir = ref.Text{{Kind: ref.Root}}

// anchorPath makes a path absolute, unless the file is portable.
func (r *renderer) anchorPath(t ref.Text) ref.Text {
	if r.Portable {
		return t
	}
	return Anchor(t, r.Machine, r.manifest.Dir)
}

// Anchor makes a path that starts at the home folder or the manifest's absolute.
func Anchor(t ref.Text, machine hosts.Machine, root string) ref.Text {
	if len(t) == 0 || t[0].Kind != ref.Home && t[0].Kind != ref.Root {
		return t
	}
	if t[0].Kind == ref.Home {
		root = machine.Home
	}
	if rest, plain := t[1:].Literal(); plain {
		return ref.Plain(machine.Join(root, rest))
	}
	return ref.Plain(root).Append(t[1:]...)
}

// anchorCommand anchors the path of a command's program.
func (r *renderer) anchorCommand(words []ref.Text) []ref.Text {
	return append([]ref.Text{r.anchorPath(words[0])}, words[1:]...)
}
