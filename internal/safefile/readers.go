package safefile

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

// SameReaders reports whether two readings of a file agree on who can reach it.
func (f *File) SameReaders(other *File) bool {
	a, b := f.access, other.access
	return a.inode == b.inode && a.mode == b.mode && a.attrs.Equal(b.attrs)
}

// CheckLinks refuses a file with another hard link. A rename would leave that
// name with the old content, and a kill during a write in place would tear the file.
func (f *File) CheckLinks() error {
	if f.access.links < 2 || f.Own {
		return nil
	}
	return fmt.Errorf("%s has another hard link, which would keep the old content; "+
		"make one of the two names a symbolic link to the other, or a copy", f.Path)
}

// keepAccess gives the file's replacement, which is still empty and private, the same readers.
func (w Writer) keepAccess(f *File, next *os.File) error {
	if err := f.CheckLinks(); err != nil {
		return err
	}
	if encryptedAlone(next, f) {
		return fmt.Errorf("%s is encrypted, and its replacement would not be; encrypt its folder too", f.Path)
	}
	if err := w.Do("chown", next.Name(), func() error { return keepOwner(next, f) }); err != nil {
		return fmt.Errorf("%s has an owner or group that you cannot give its replacement; make it yours with chown", f.Path)
	}
	// The ACL goes before the mode, whose group bits mean something else without it.
	err := f.access.err
	if err == nil {
		err = w.Do("chattr", next.Name(), func() error { return f.access.attrs.GiveTo(next) })
	}
	if err != nil {
		// The cause is not wrapped, or a lack of permission would pass for a read-only folder.
		return fmt.Errorf("%s cannot be replaced by a file with the same readers and attributes (%s); "+
			"remove that from the file, or run mcpform as someone who may set it", f.Path, err.Error())
	}
	return w.Do("chmod", next.Name(), func() error {
		// On NFS even a chmod that changes nothing can rewrite the ACL.
		if info, err := next.Stat(); err == nil && info.Mode() == f.access.mode {
			return nil
		}
		return next.Chmod(f.access.mode)
	})
}
