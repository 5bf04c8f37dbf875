package reconcile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/mcpform/mcpform/internal/parallel"
)

// ErrConflict reports a plan that would overwrite an entry of someone else's.
var ErrConflict = errors.New("the plan has conflicts")

// Apply carries out a plan, all or nothing. It fails with [ErrStale] if an entry
// that the plan changes has moved; other changes to the files are kept.
func (e *Engine) Apply(ctx context.Context, plan *Plan) error {
	if plan.Count(Conflict) > 0 {
		return ErrConflict
	}
	unlock, err := e.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	release, err := e.holdScope(ctx, plan)
	if err != nil {
		return err
	}
	defer release()

	if err := e.recover(ctx, plan); err != nil {
		return fmt.Errorf("finishing an interrupted run: %w", err)
	}
	w, err := e.reopen(plan)
	if err != nil {
		return err
	}
	t := &transaction{workspace: w, plan: plan}
	for _, f := range w.files {
		if f.after == nil {
			continue
		}
		if f.readOnly() {
			return f.readOnlyError()
		}
		t.edited = append(t.edited, f)
	}
	if plan.NeedsLauncher {
		if err := e.installLauncher(); err != nil {
			return fmt.Errorf("installing the launcher: %w", err)
		}
	}
	if len(plan.Changes) == 0 && plan.Undoes == 0 {
		w.setOwners(plan)
		return w.saveLedger(retried)
	}
	return t.run(ctx)
}

// reopen returns the plan's workspace as things stand now, under the lock.
func (e *Engine) reopen(plan *Plan) (*workspace, error) {
	w, stored := plan.workspace, *plan.workspace.stored
	if err := stored.read(); err != nil {
		return nil, err
	}
	if w.Engine == e && !w.spent && w.pending == nil && bytes.Equal(stored.data, w.stored.data) {
		w.spent = true
		return w, parallel.Each(w.files, func(f *file) (err error) {
			if len(f.changes) > 0 {
				_, err = f.refresh()
			}
			return err
		})
	}
	w, err := e.open(plan.Scope, plan.Root)
	if err != nil {
		return nil, err
	}
	return w, w.prepare(plan)
}

// transaction is one apply. Its order is what makes a kill harmless: the journal
// is safe on disk before any file is replaced, and is retired after the ledger.
type transaction struct {
	*workspace
	plan    *Plan
	journal *Run
	edited  []*file
	// replaced and folders are what there is to undo.
	replaced []*file
	folders  []string
}

func (t *transaction) run(ctx context.Context) (err error) {
	if t.journal, err = t.newRun(); err != nil {
		return err
	}
	t.recordUndo()
	if err := t.commit(ctx); err != nil {
		// Undoing must not stop for the signal that may have caused it.
		if undoErr := t.undo(context.WithoutCancel(ctx)); undoErr != nil {
			return fmt.Errorf("%w; undoing failed too (%w), and the next apply will finish the work", err, undoErr)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	t.trimHistory()
	return nil
}

// recordUndo adds to the journal, once for each file, what a rollback needs beside the entries.
func (t *transaction) recordUndo() {
	for _, f := range t.edited {
		names := map[string]bool{} // links can give a file several
		for _, c := range f.changes {
			names[c.File] = true
		}
		i := slices.IndexFunc(t.journal.Steps, func(step Step) bool { return step.Replaced != nil && names[step.File] })
		if i >= 0 {
			t.journal.Steps[i].Replaced.Undo = f.after.Undo()
		}
	}
}

func (t *transaction) commit(ctx context.Context) error {
	if err := t.writeJournal(t.journal); err != nil {
		return err
	}
	var touched []string
	for _, f := range t.edited {
		made, err := t.makeFolders(&f.target)
		if t.folders = append(t.folders, made...); err != nil {
			return err
		}
		touched = slices.Concat(touched, made, []string{f.real})
	}
	if err := parallel.Each(t.edited, t.stageFile); err != nil {
		return err
	}
	for _, f := range t.edited {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.swap(ctx, f); err != nil {
			return err
		}
	}
	if err := t.syncFolders(touched...); err != nil {
		return err
	}

	t.setOwners(t.plan)
	for _, f := range t.files {
		for _, c := range f.changes {
			t.claims[c.section.key(c.Name)] = c.ClaimsAfter
		}
		if f.after != nil {
			f.made = f.madeAfter
		}
	}
	if err := t.saveLedger(t.journal.ID); err != nil {
		return err
	}
	var emptied []string
	for _, f := range t.edited {
		if f.removed() {
			emptied = append(emptied, f.madeFolders(f.madeAfter)...)
		}
	}
	removeEmptyFolders(emptied)
	return t.retireJournal(t.journal)
}

func (t *transaction) stageFile(f *file) error {
	switch {
	case f.after == nil:
		return nil
	case f.readOnly():
		return f.readOnlyError()
	case f.removed():
		return nil
	}
	err := t.stage(&f.target, f.temp(t.journal.ID), bytes.NewReader(f.after.Bytes()))
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return f.readOnlyError()
	}
	return err
}

// swap puts a staged file in place. The host may have rewritten it meanwhile, so
// under the host's lock it is read again, and edited again until it holds still.
func (t *transaction) swap(ctx context.Context, f *file) error {
	unlock, err := t.lockHost(ctx, f, t.journal.ID)
	if err != nil {
		return err
	}
	defer unlock()

	const tries = 50
	for range tries {
		err := t.trySwap(f)
		if errors.Is(err, syscall.EBUSY) {
			return fmt.Errorf("%s cannot be replaced safely, as when a container mounts that one file; mount its folder instead", f.path)
		}
		if !errors.Is(err, errOvertaken) {
			return err
		}
		if err := t.stageFile(f); err != nil {
			return err
		}
	}
	return fmt.Errorf("another program keeps rewriting %s; close it and apply again", f.path)
}

// trySwap fails with errOvertaken if the file is no longer the one that was staged for.
func (t *transaction) trySwap(f *file) error {
	var moved bool
	staged := f.access
	err := t.do("read", f.real, func() (err error) { moved, err = f.refresh(); return err })
	if err != nil {
		return err
	}
	switch temp := f.temp(t.journal.ID); {
	case moved || !f.access.equal(staged):
		return errOvertaken
	case f.after == nil:
		return t.remove(temp)
	case f.removed():
		err = t.do("remove", f.real, func() error { return f.removeBy(temp) })
	default:
		err = t.do("rename", f.real, func() error { return f.renameOver(temp) })
	}
	if err == nil {
		t.replaced = append(t.replaced, f)
	}
	return err
}

// undo puts back what commit replaced. If it cannot, the journal stays. The
// ledger goes first: the journal can bring it forward again, but never back.
func (t *transaction) undo(ctx context.Context) error {
	if t.savedLedger != nil {
		if err := t.putBack(t.stored, *t.savedLedger); err != nil {
			return err
		}
	}
	var errs []error
	for _, f := range t.replaced {
		errs = append(errs, t.putBackLocked(ctx, f))
	}
	for _, f := range t.edited {
		errs = append(errs, removeIfThere(f.temp(t.journal.ID)))
	}
	removeEmptyFolders(t.folders)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return removeIfThere(t.journalPath())
}

func (t *transaction) putBackLocked(ctx context.Context, f *file) error {
	if _, err := t.makeFolders(&f.target); err != nil {
		return err
	}
	unlock, err := t.lockHost(ctx, f, t.journal.ID)
	if err != nil {
		return err
	}
	defer unlock()
	return t.putBack(&f.target, f.after.Bytes())
}

// putBack restores a file as it was read, unless someone has written it after us.
func (t *transaction) putBack(old *target, ours []byte) error {
	now := *old
	err := now.read()
	switch {
	case err != nil:
	case !bytes.Equal(now.data, ours):
		err = fmt.Errorf("%s has changed again", old.path)
	case old.exists():
		err = t.replace(old, t.journal.ID, old.data)
	default:
		err = t.remove(old.real)
	}
	if err != nil {
		return err
	}
	return t.syncFolders(old.real)
}
