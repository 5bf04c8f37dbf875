package reconcile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// ManifestDir finds, at launch, the folder of the manifest that gave a host a
// connector: for a project the nearest lock file at or above dir that lists it.
func (e *Engine) ManifestDir(scope schema.Scope, dir, host, connector string) (string, error) {
	for {
		w, err := e.readLedger(scope, dir)
		if err != nil {
			return "", err
		}
		var owners, rooted []ledger.Owner
		for _, c := range w.ledger.Claims {
			if c.Connector != connector || !c.IsFor(host) {
				continue
			}
			owners = append(owners, w.ledger.Owners[c.Owner])
			if c.Rooted {
				rooted = append(rooted, w.ledger.Owners[c.Owner])
			}
		}
		if len(rooted) > 0 {
			owners = rooted
		}
		if scope != schema.Project {
			return folderOf(owners, connector)
		}
		if len(owners) > 0 {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("a path starts at the project's root, but no %s at or above the working directory lists %q; start the host inside the project", ledger.LockName, connector)
		}
		dir = filepath.Dir(dir)
	}
}

// findsRoot reports whether an entry has the launcher look for the manifest's folder.
func findsRoot(v *edit.Value) bool {
	for i := range v.Items {
		if findsRoot(&v.Items[i]) {
			return true
		}
	}
	for i := range v.Fields {
		if findsRoot(&v.Fields[i].Value) {
			return true
		}
	}
	return strings.Contains(v.Text, "{") && strings.Contains(v.Text, cmdline.Encode(ref.Text{{Kind: ref.Root}}))
}

// inOtherFolder reports whether an owner's manifest is not beside this one.
func (p *planner) inOtherFolder(id string) bool {
	_, err := folderOf([]ledger.Owner{p.input, p.ledger.Owners[id]}, "")
	return err != nil || p.gone[id]
}

// checkRoots refuses a plan after which [Engine.ManifestDir] would have two
// answers. Where the manifests have one entry, that is a conflict already.
func (p *planner) checkRoots() error {
	var theirs []ledger.Claim
	for _, claim := range p.ledger.Claims {
		if claim.Rooted && !p.ours[claim.Owner] && !p.gone[claim.Owner] {
			theirs = append(theirs, claim)
		}
	}
	isRooted := func(claim ledger.Claim) bool { return claim.Owner == p.id && claim.Rooted }
	for _, claim := range theirs {
		clashes := func(c Change) bool {
			return c.Connector == claim.Connector && slices.ContainsFunc(c.ClaimsAfter, isRooted) && slices.ContainsFunc(c.HostIDs(), claim.IsFor)
		}
		decided := func(c Change) bool { return slices.Contains(c.ClaimsBefore, claim) }
		if slices.ContainsFunc(p.plan.Changes, clashes) && !slices.ContainsFunc(p.plan.Changes, decided) && p.inOtherFolder(claim.Owner) {
			return fmt.Errorf("%s also gives %s a connector %q with a path from its own folder, so the launcher could not tell them apart; "+
				"rename the connector in one", describeOwner(claim.Owner), claim.Hosts, claim.Connector)
		}
	}
	return nil
}

// folderOf returns the one folder that a connector's owners are in. Those whose
// manifests are gone count only if all are.
func folderOf(owners []ledger.Owner, connector string) (string, error) {
	gone := func(owner ledger.Owner) bool { return owner.Replaced || len(existingFiles(owner)) == 0 }
	if existing := slices.DeleteFunc(slices.Clone(owners), gone); len(existing) > 0 {
		owners = existing
	}
	var dirs []string
	for _, owner := range owners {
		if len(owner.Files) > 0 {
			file, err := resolve(owner.Files[0])
			if err != nil {
				return "", err
			}
			dirs = append(dirs, filepath.Dir(file))
		}
	}
	const starts = "a path starts at the manifest's folder"
	switch dirs = slices.Compact(slices.Sorted(slices.Values(dirs))); {
	case len(dirs) == 0:
		return "", errors.New(starts + `, which this machine does not know yet; run "mcpform apply" once`)
	case len(dirs) > 1:
		return "", fmt.Errorf("%s, but those in %s and %s both give this host %q; rename the connector in one", starts, dirs[0], dirs[1], connector)
	}
	if _, err := os.Stat(dirs[0]); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf(`%s, and %s is gone; run "mcpform apply" where the manifest is now`, starts, dirs[0])
	}
	return dirs[0], nil
}
