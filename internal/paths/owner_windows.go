package paths

// HandOver has nothing to do: what an administrator makes inherits its folder's access list.
func HandOver(string) error { return nil }
