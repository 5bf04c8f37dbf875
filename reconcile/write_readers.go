package reconcile

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/mcpform/mcpform/internal/attrs"
)

// access is all that decides who can reach a file's content. A replacement must have the same.
type access struct {
	inode
	mode  fs.FileMode
	attrs attrs.Set
	// err says why the attributes are not known. It matters only if the file is to be replaced.
	err error
}

// inode is a file's owner, and the number of its hard links.
type inode struct{ user, group, links int }

func readAccess(path string, info fs.FileInfo) access {
	a := access{inode: readInode(path, info), mode: info.Mode()}
	a.attrs, a.err = attrs.Read(path)
	return a
}

func (a access) equal(b access) bool {
	return a.inode == b.inode && a.mode == b.mode && a.attrs.Equal(b.attrs)
}

// keepAccess gives the file's replacement, which is still empty and private, the same readers.
func (e *Engine) keepAccess(t *target, next *os.File) error {
	if t.hardLinked() {
		return t.readOnlyError()
	}
	if encryptedAlone(next, t) {
		return fmt.Errorf("%s is encrypted, and its replacement would not be; encrypt its folder too", t.path)
	}
	if e.do("chown", next.Name(), func() error { return keepOwner(next, t) }) != nil {
		return fmt.Errorf("%s has an owner or group that you cannot give its replacement; make it yours with chown", t.path)
	}
	// The ACL goes before the mode, whose group bits mean something else without it.
	err := t.access.err
	if err == nil {
		err = e.do("chattr", next.Name(), func() error { return t.access.attrs.GiveTo(next) })
	}
	if err != nil {
		// The cause is not wrapped, or a lack of permission would pass for a read-only folder.
		return fmt.Errorf("%s cannot be replaced by a file with the same readers and attributes (%s); "+
			"remove that from the file, or run mcpform as someone who may set it", t.path, err.Error())
	}
	return e.do("chmod", next.Name(), func() error {
		// On NFS even a chmod that changes nothing can rewrite the ACL.
		if info, err := next.Stat(); err == nil && info.Mode() == t.access.mode {
			return nil
		}
		return next.Chmod(t.access.mode)
	})
}

// hardLinked files cannot be written: a rename would leave their other names
// with the old content, and a kill during a write in place would tear them.
func (t *target) hardLinked() bool { return t.access.links > 1 && !t.own }

// readOnly reports a file that must not change. It goes by the mode, so that root leaves such a file alone too.
func (t *target) readOnly() bool { return t.writeProtected() || t.hardLinked() }

func (t *target) writeProtected() bool { return t.exists() && t.info.Mode().Perm()&0o222 == 0 }

func (t *target) readOnlyError() error {
	if t.hardLinked() && !t.writeProtected() {
		return fmt.Errorf("%s has another hard link, which would keep the old content; "+
			"make one of the two names a symbolic link to the other, or a copy", t.path)
	}
	what := t.path + " is read-only"
	if isLink(t.path) {
		what = fmt.Sprintf("%s is a link to the read-only %s", t.path, t.real)
	}
	return fmt.Errorf(`%s; if Nix or another tool makes this file, give that tool the output of "mcpform render --host ID"`, what)
}
