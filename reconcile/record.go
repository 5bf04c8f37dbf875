package reconcile

import (
	"maps"
	"slices"

	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/schema"
)

// setOwners records where a plan's manifest is, and the owners that it brings back.
func (w *workspace) setOwners(plan *Plan) {
	maps.Copy(w.ledger.Owners, plan.Returning)
	if plan.Record != nil {
		w.ledger.Owners[plan.Owner] = *plan.Record
	} else if w.scope == schema.User {
		w.ledger.Owners[plan.Owner] = plan.Manifest
	}
	for _, id := range plan.Replaces {
		owner := w.ledger.Owners[id]
		owner.Replaced = id != plan.Owner
		w.ledger.Owners[id] = owner
	}
	if len(plan.Renames) == 0 {
		return
	}
	// A new name goes to the entries that the run leaves alone too, so the old one is free.
	for key, claims := range w.claims {
		claims = slices.Clone(claims)
		for i := range claims {
			if slices.Contains(plan.Renames, claims[i].Owner) {
				claims[i].Owner = plan.Owner
			}
		}
		w.claims[key] = claims
	}
}

// saveLedger stores the claims as they now stand, unless they are stored.
func (w *workspace) saveLedger(runID string) error {
	next := ledger.New()
	next.Claims = make([]ledger.Claim, 0, len(w.claims))
	for key, claims := range w.claims {
		next.Claims = append(next.Claims, claims...)
		for _, claim := range claims {
			if owner, ok := w.ledger.Owners[claim.Owner]; ok {
				next.Owners[claim.Owner] = owner
			}
			if key.file.made != (ledger.Additions{}) {
				next.Files[claim.File] = key.file.made
			}
		}
	}
	if !w.ledger.Conflicted && next.Equal(w.onDisk) {
		return nil
	}
	encode := next.EncodeState
	if w.scope == schema.Project {
		encode = next.EncodeLock
	}
	data, err := encode()
	if err != nil {
		return err
	}
	if len(next.Claims) == 0 {
		data, err = nil, w.disk.Remove(w.stored.Real)
	} else {
		err = w.disk.Replace(w.stored, runID, data)
	}
	if err != nil {
		return err
	}
	w.savedLedger, w.onDisk, w.ledger.Conflicted = &data, next, false
	return w.disk.SyncFolders(w.stored.Real)
}
