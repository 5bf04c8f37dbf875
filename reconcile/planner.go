package reconcile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/internal/parallel"
	"github.com/mcpform/mcpform/internal/suggest"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
)

// Options narrow or force a plan.
type Options struct {
	// Hosts narrows the plan to these ids. Nothing is pruned elsewhere.
	Hosts []string
	// Adopt lists the connectors whose conflicting entries may be overwritten.
	Adopt []string
	// SameManifest says that the manifest is the one last applied in its place,
	// though its name, files or tags differ. NewManifest says that it is not, and
	// leaves the entries of that one as they are.
	SameManifest, NewManifest bool
	// Dir is the project in which a user's entries could be shadowed, if any.
	Dir string
}

// planner builds one plan.
type planner struct {
	*workspace
	*identity
	Options
	manifest   *schema.Manifest
	connectors func() map[string]*schema.Connector
	plan       *Plan
	// wanted holds the entries that the manifest renders, in or out of this run.
	wanted map[entryKey]bool
	// nameless is set if the manifest could not be loaded, so that only its files are known.
	nameless bool
}

// part is a section of a file with what the manifest wants in it.
type part struct {
	*section
	*render.Result
}

// Plan works out what would bring the hosts' files in line with m. It writes nothing.
func (e *Engine) Plan(m *schema.Manifest, opts Options) (*Plan, error) {
	p, err := e.newPlanner(m, GoalApply, opts)
	if err != nil {
		return nil, err
	}
	listed := e.listed(m, opts.Hosts)
	outputs, skipped, err := p.outputs(m, listed)
	if err != nil {
		return nil, err
	}
	ignored := p.startIgnoreCheck(outputs)
	parts, err := p.render(outputs)
	if err != nil {
		return nil, err
	}

	for _, h := range listed {
		if p.covers(h.ID) {
			p.plan.Hosts = append(p.plan.Hosts, h.ID)
			p.noteSkipped(h, skipped[h])
		}
	}
	if err := p.compare(parts); err != nil {
		return nil, err
	}
	// A host that merely went undetected keeps its entries.
	inReach := func(host string) bool { return m.Hosts != nil || slices.Contains(p.plan.Hosts, host) }
	err = p.prune(func(c ledger.Claim) bool {
		spared := !slices.ContainsFunc(strings.Split(c.Hosts, ","), inReach) || p.inOtherProfile(c, parts, skipped)
		return spared && !p.replaced[c.Owner]
	})
	if err != nil {
		return nil, err
	}
	if err := p.checkRoots(); err != nil {
		return nil, err
	}
	p.noteNeighbours(parts)
	p.listStaleHooks(outputs)
	p.noteUnreached(listed)
	p.warnOfOtherScope()
	for _, name := range <-ignored {
		p.plan.Warnings = append(p.plan.Warnings, fmt.Sprintf("git ignores %s, so a fresh clone will not have it; take it out of .gitignore", name))
	}
	return p.finish()
}

// Destroy plans the removal of all that m created. What it adopted is only released.
func (e *Engine) Destroy(m *schema.Manifest, opts Options) (*Plan, error) {
	p, err := e.newPlanner(m, GoalDestroy, opts)
	if err != nil {
		return nil, err
	}
	p.readAhead(func(s *section) bool { return p.covers(s.hosts) })
	if err := p.prune(func(ledger.Claim) bool { return false }); err != nil {
		return nil, err
	}
	return p.finish()
}

func (e *Engine) newPlanner(m *schema.Manifest, goal Goal, opts Options) (*planner, error) {
	w, err := e.open(m.Scope, m.Dir)
	if err != nil {
		return nil, err
	}
	me, err := w.identify(m, opts)
	if err != nil {
		return nil, err
	}
	p := &planner{workspace: w, identity: me, Options: opts, manifest: m, connectors: sync.OnceValue(m.ByID)}
	p.plan = &Plan{FormatVersion: FormatVersion, Goal: goal, Scope: m.Scope, Root: m.Dir, Owner: me.id, Dir: opts.Dir, workspace: w}
	p.plan.Manifest = ledger.Owner{Files: m.Files, Tags: m.Tags}
	p.plan.ends = p.ends
	p.recordInput()
	return p, p.checkOptions()
}

// ends reports whether the manifest is done with a connector, as opposed to
// having it off, or in another file.
func (p *planner) ends(connector string) bool {
	if p.plan.Goal == GoalApply {
		return p.connectors()[connector] == nil
	}
	return p.plan.Goal == GoalDestroy && len(p.Hosts) == 0
}

func (p *planner) checkOptions() error {
	if p.NewManifest && (p.SameManifest || len(p.Hosts) > 0) {
		return errors.New("--new-manifest is for a manifest's first whole apply; it takes neither --same-manifest nor --host")
	}
	for _, id := range p.Hosts {
		held := func(c ledger.Claim) bool { return p.ours[c.Owner] && c.IsFor(id) }
		if _, err := hosts.Get(id); err != nil {
			return err
		}
		if listed := p.manifest.Hosts; listed != nil && !slices.Contains(listed, id) && !slices.ContainsFunc(p.ledger.Claims, held) {
			return fmt.Errorf("host %q is not among the manifest's hosts: %s", id, strings.Join(listed, ", "))
		}
	}
	for _, id := range p.Adopt {
		if _, ok := p.manifest.Connector(id); !ok && p.plan.Goal == GoalApply && !p.connectorsOf(p.id)[id] {
			return fmt.Errorf("the manifest has no connector %q to adopt; %s", id, suggest.Hint(id, p.manifest.IDs(), "declare it first"))
		}
	}
	return nil
}

// covers reports whether the run includes any of the comma-separated hosts.
func (p *planner) covers(hostIDs string) bool {
	return len(p.Hosts) == 0 || slices.ContainsFunc(strings.Split(hostIDs, ","), func(id string) bool { return slices.Contains(p.Hosts, id) })
}

// render returns the parts that the run covers. A part whose file only holds
// entries of another host of the run is covered too, so those are not pruned.
func (p *planner) render(outputs []*output) ([]*part, error) {
	var parts []*part
	for _, o := range outputs {
		s, err := p.section(o.name, render.Servers, o.hostIDs())
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(o.file.sections, func(other *section) bool { return other.container == s.container && p.covers(other.hosts) }) {
			parts = append(parts, &part{section: s})
		}
	}
	err := parallel.Each(outputs, func(o *output) (err error) {
		for _, part := range parts {
			if part.file == o.file && part.hosts == o.hostIDs() {
				part.Result, err = render.Manifest(p.manifest, o.Target)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	hooks, err := p.hookParts(outputs, parts)
	return append(parts, hooks...), err
}

// compare decides on every entry that the manifest wants, a file to a goroutine.
func (p *planner) compare(parts []*part) error {
	// In the order that finish wants, which spares it moving large values.
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(a.hosts, b.hosts) })
	results := make([]comparison, len(parts))
	err := parallel.Each(p.files, func(f *file) (err error) {
		for i, part := range parts {
			if part.file == f && err == nil {
				results[i], err = p.comparePart(part)
			}
		}
		return err
	})
	changes, items := 0, 0
	for i, part := range parts {
		changes, items = changes+len(results[i].changes), items+len(part.Items)
	}
	p.plan.Changes, p.wanted = slices.Grow(p.plan.Changes, changes), make(map[entryKey]bool, items)
	for i, part := range parts {
		p.plan.Changes = append(p.plan.Changes, results[i].changes...)
		p.plan.Unchanged += results[i].unchanged
		p.plan.Unmanaged = append(p.plan.Unmanaged, results[i].unmanaged...)
		p.plan.Notes = append(p.plan.Notes, part.Notes...)
		for _, item := range part.Items {
			p.wanted[part.key(item.Name)] = true
			p.plan.NeedsLauncher = p.plan.NeedsLauncher || item.Stable
		}
	}
	return err
}

// prune gives up our entries that are no longer wanted, unless they are spared.
func (p *planner) prune(spared func(ledger.Claim) bool) error {
	var unwanted []ledger.Claim
	for key, claims := range p.claims {
		i := slices.IndexFunc(claims, func(c ledger.Claim) bool { return p.ours[c.Owner] })
		if i >= 0 && !p.wanted[key] && p.covers(claims[i].Hosts) && !spared(claims[i]) {
			unwanted = append(unwanted, claims[i])
		}
	}
	slices.SortFunc(unwanted, ledger.Compare)
	p.plan.Changes = slices.Grow(p.plan.Changes, len(unwanted))
	for _, claim := range unwanted {
		change, err := p.drop(claim)
		if err != nil {
			return err
		}
		p.plan.Changes = append(p.plan.Changes, change)
	}
	return nil
}

func (p *planner) noteSkipped(h *hosts.Host, reason string) {
	for _, c := range p.manifest.Connectors {
		if _, ok := c.On(h.ID); ok && reason != "" {
			p.plan.Notes = append(p.plan.Notes, render.Note{Host: h.ID, Connector: c.ID, Field: "scope", Level: render.Skipped, Reason: reason})
		}
	}
}

// startIgnoreCheck asks git about a project's files while the plan is made.
func (p *planner) startIgnoreCheck(outputs []*output) <-chan []string {
	names, ignored := map[string]bool{ledger.LockName: true}, make(chan []string, 1)
	for _, o := range outputs {
		names[o.name] = true
		for _, name := range o.hooks {
			names[name] = true
		}
	}
	if p.scope != schema.Project {
		close(ignored)
		return ignored
	}
	go func() { ignored <- ignoredByGit(p.root, slices.Sorted(maps.Keys(names))) }()
	return ignored
}

func (p *planner) finish() (*Plan, error) {
	if err := p.checkIntent(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(p.plan.Changes, func(a, b Change) int { return cmp.Compare(a.Hosts, b.Hosts) })
	if err := p.prepare(p.plan); err != nil {
		return nil, err
	}
	for _, f := range p.files {
		p.warnOfStrays(f)
		if err := f.checkWritable(); err != nil && f.after != nil {
			p.plan.Warnings = append(p.plan.Warnings, err.Error())
		}
	}
	return p.plan, nil
}

// prepare checks a plan against the ledger and the files, and edits them in memory.
func (w *workspace) prepare(plan *Plan) error {
	for i := range plan.Changes {
		c := &plan.Changes[i]
		s, err := w.section(c.File, c.Section, c.Hosts)
		if err != nil {
			return err
		}
		if !slices.Equal(w.claims[s.key(c.Name)], c.ClaimsBefore) {
			return fmt.Errorf("%w: another run has taken or given up %q in %s since; plan again", ErrStale, c.Name, s.file.Path)
		}
		s.file.changes = append(s.file.changes, fileChange{Change: c, section: s})
	}
	if err := w.moveHostKeys(plan); err != nil {
		return err
	}
	return parallel.Each(w.files, (*file).prepare)
}
