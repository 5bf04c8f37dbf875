// Package attrs copies what a file has beside its content, mode and owner: its
// access list (ACL) and its extended attributes.
package attrs

import (
	"fmt"
	"maps"
	"os"
)

// Set is the attributes of one file, in the system's own encoding.
type Set struct {
	// acl is empty if the file has none.
	acl   string
	named map[string]string
}

// Read returns a file's attributes. A file system that has none gives an empty set.
func Read(path string) (s Set, err error) {
	s.acl, err = readACL(path)
	if err != nil {
		return s, fmt.Errorf("reading its ACL: %w", err)
	}
	s.named, err = readNamed(path)
	if err != nil {
		return s, fmt.Errorf("reading its attributes: %w", err)
	}
	return s, nil
}

// HasACL reports whether more than the mode decides who may use the file.
func (s Set) HasACL() bool { return s.acl != "" }

// Equal reports whether two files have the same attributes.
func (s Set) Equal(other Set) bool { return s.acl == other.acl && maps.Equal(s.named, other.named) }

// GiveTo gives a new file these attributes. An ACL that it has inherited from its
// folder is replaced or removed.
func (s Set) GiveTo(f *os.File) error {
	has, err := Read(f.Name())
	if err != nil {
		return err
	}
	for name, value := range s.named {
		if now, ok := has.named[name]; ok && now == value {
			continue // it may be a label that only the system can set
		}
		if err := setNamed(f, name, value); err != nil {
			return fmt.Errorf("copying its attribute %q: %w", name, err)
		}
	}
	// The ACL comes last, since it may take away the right to set the others.
	if has.acl == s.acl {
		return nil
	}
	if err := setACL(f, s.acl); err != nil {
		return fmt.Errorf("copying its ACL: %w", err)
	}
	return nil
}
