package reconcile

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/mcpform/mcpform/internal/safefile"
)

// replayJournal accounts for a run that was killed: each entry that reached its
// file gets its claims, and the rest never happened. It writes nothing.
func (w *workspace) replayJournal() error {
	run, err := readRun(w.journalPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var landed []Step
	for _, step := range run.Steps {
		s, err := w.section(step.File, step.Section, step.Hosts)
		if err != nil {
			return err
		}
		live, err := s.entry(step.Name)
		if err != nil {
			return err
		}
		// An entry that was edited after the kill had landed if the ledger says so.
		now, key := live.Fingerprint, s.key(step.Name)
		if now != step.After && (now == step.Before || !slices.Equal(w.claims[key], step.ClaimsAfter)) {
			continue
		}
		landed = append(landed, step)
		w.claims[key] = step.ClaimsAfter
		if made, ok := run.Files[step.File]; ok && step.Action.Writes() {
			s.file.made, w.ledger.Files[step.File] = made, made
		}
	}
	if len(landed) < len(run.Steps) {
		run.Undoes = 0 // so that the next rollback finishes this one
	}
	w.pending, run.Steps = run, landed
	w.setOwners(&Plan{Owner: run.Owner, Manifest: run.Manifest, Succession: run.Succession, Returning: run.Owners})
	return nil
}

// recover finishes the workspace's killed run: it stores
// what replayJournal finds, and clears away the rest.
func (e *Engine) recover(ctx context.Context, w *workspace) error {
	run := w.pending
	errs := []error{
		safefile.RemoveIfThere(w.stored.Temp(run.ID)),
		safefile.RemoveIfThere(safefile.Own(w.journalPath()).Temp(safefile.FixedTag)),
		safefile.RemoveIfThere(w.asideStore().Temp(safefile.FixedTag)),
	}
	var emptied []string
	for name, made := range run.Files {
		f, err := w.file(name)
		if err != nil {
			return err
		}
		errs = append(errs, safefile.RemoveIfThere(f.Temp(run.ID)), e.clearHostLock(ctx, f, run.ID))
		if !f.Exists() {
			emptied = append(emptied, f.madeFolders(made)...)
		}
	}
	safefile.RemoveEmptyFolders(emptied)
	if err := errors.Join(append(errs, w.saveLedger(run.ID))...); err != nil {
		return err
	}
	if len(run.Steps) == 0 {
		return w.disk.Remove(w.journalPath())
	}
	if err := w.writeJournal(run); err != nil {
		return err
	}
	return w.retireJournal(run)
}
