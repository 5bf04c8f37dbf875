package doctor

import (
	"path/filepath"

	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// inSubfolder reports whether the host is taken to start below the project's root.
func (x *exam) inSubfolder(s *subject) bool { return x.belowRoot && s.host.StartsServersInPlace() }

// startFolder is where the host starts an entry that names no folder.
func (x *exam) startFolder(s *subject) string {
	if x.inSubfolder(s) {
		return x.workDir
	}
	return x.Dir
}

// folder is where a subject runs with that cwd.
func (x *exam) folder(s *subject, cwd ref.Text) string {
	dir := x.expand(cwd)
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(x.startFolder(s), dir)
}

// checkFolder finds a host that would not see the project from here.
func (x *exam) checkFolder(s *subject) {
	if x.inSubfolder(s) && s.host.IgnoresParents {
		x.block(s, "folder", "the host reads a project's servers only when it starts in the project's root",
			"start it in "+x.Dir)
	}
}

// folderHint begins the fix for a server that may have failed only because of where it started.
func (x *exam) folderHint(s *subject) string {
	if !x.inSubfolder(s) || s.server.Transport != schema.Stdio || s.server.Cwd != nil {
		return ""
	}
	return `the host starts it in this subfolder, so if it needs the project's root, give it cwd: "."; else `
}
