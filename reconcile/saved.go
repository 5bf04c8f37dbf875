package reconcile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpform/mcpform/internal/safefile"
	"github.com/mcpform/mcpform/internal/version"
	"github.com/mcpform/mcpform/schema"
)

// savedPlan is the stored form of a plan.
type savedPlan struct {
	*Plan
	// DataDir holds the state that a user-scope plan rests on, and its launcher.
	DataDir string `json:"dataDir,omitempty"`
}

// Save writes a plan to a private file, for [Engine.Load].
func (e *Engine) Save(plan *Plan, path string) error {
	if plan.Goal == GoalRollback {
		return errors.New("a rollback holds live content, so it cannot be saved")
	}
	saved := savedPlan{Plan: plan}
	if plan.Scope == schema.User {
		saved.DataDir = e.DataDir
	}
	data, err := json.MarshalIndent(saved, "", "  ")
	if err != nil {
		return err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	t, err := safefile.At(path)
	if err != nil {
		return err
	}
	if err := t.Read(); err != nil {
		return err
	}
	var old Plan
	if err := json.Unmarshal(t.Data, &old); len(t.Data) > 0 && (err != nil || old.Goal == "") {
		return fmt.Errorf("%s exists and is not a saved plan; choose another name", path)
	}
	// A new private file takes its place, whatever mode it has.
	return e.disk.Replace(safefile.Own(t.Real), safefile.NewTag(), append(data, '\n'))
}

// Load reads a saved plan. It fails with [ErrStale] if an entry that the plan
// changes has moved since.
func (e *Engine) Load(path string) (*Plan, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	saved := savedPlan{Plan: plan}
	err = json.Unmarshal(data, &saved)
	// A newer version may well have other types, so its number is the better message.
	if err == nil || plan.FormatVersion > FormatVersion {
		err = version.Check(plan.FormatVersion, FormatVersion)
	}
	isPlan := plan.Goal != "" && (plan.Scope == schema.User || plan.Scope == schema.Project)
	if !isPlan && plan.FormatVersion <= FormatVersion {
		return nil, fmt.Errorf(`%s is not a plan from "mcpform plan --out"; to name a manifest, use -f`, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if plan.Scope == schema.User && saved.DataDir != e.DataDir {
		return nil, fmt.Errorf("%w: it was made for the state in %s, not %s; plan again",
			ErrStale, saved.DataDir, e.DataDir)
	}
	if _, err := os.Stat(plan.Root); err != nil && plan.Scope == schema.Project {
		return nil, fmt.Errorf("%w: the project is no longer in %s; plan again", ErrStale, plan.Root)
	}
	w, err := e.open(plan.Scope, plan.Root)
	if err != nil {
		return nil, err
	}
	if err := w.takeUp(plan); err != nil {
		return nil, err
	}
	e.complete(plan, w)
	return plan, nil
}
