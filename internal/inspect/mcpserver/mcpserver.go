// Package mcpserver is "mcpform mcp": tools with which an agent reads the manifest,
// the plan and the telemetry. They write nothing, and mask what may be a credential.
package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/inspect/diff"
	"github.com/mcpform/mcpform/internal/inspect/planjson"
	"github.com/mcpform/mcpform/internal/runtime/telemetry"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/sdk"
)

// Sources are what the tools read, anew for each call.
type Sources struct {
	Manifest func() (*schema.Manifest, error)
	// Plan plans for the given hosts, or for all.
	Plan  func(hosts []string) (*reconcile.Engine, *reconcile.Plan, error)
	Usage func(since string) (*telemetry.Usage, error)
}

type server struct {
	Sources
	stop context.CancelCauseFunc
}

const instructions = "mcpform keeps the MCP servers of agent hosts in line with one manifest. These tools only read. " +
	`To change a server, edit the manifest and have the user run "mcpform apply".`

// Serve answers on standard input and output until the client leaves.
func Serve(ctx context.Context, version string, sources Sources) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{sources, stop}
	tools := sdk.WithTools(
		sdk.NewTool("connectors", "List the MCP servers that the manifest declares.", s.connectors, sdk.ReadOnly()),
		sdk.NewTool("plan", `Show what "mcpform apply" would change in each host's files, with diffs, `+
			"and what a host cannot do natively.", s.plan, sdk.ReadOnly()),
		sdk.NewTool("drift", "List the entries in hosts' files that were changed by hand, that conflict, "+
			"or that no manifest holds.", s.drift, sdk.ReadOnly()),
		sdk.NewTool("telemetry", "Show calls, errors, latency and estimated tokens of MCP tools on this machine, "+
			"and the tools that are never called.", s.telemetry, sdk.ReadOnly()),
	)
	err := sdk.NewServer("mcpform", sdk.WithVersion(version), sdk.WithInstructions(instructions), tools).ServeStdio(ctx)
	return cmp.Or(context.Cause(ctx), err)
}

// failed ends the server after a manifest that was past a limit, since nothing
// else stops its evaluation.
func (s *server) failed(err error) error {
	if errors.Is(err, schema.ErrLimit) {
		s.stop(err)
	}
	return err
}

func (s *server) connectors(context.Context, struct{}) (*manifestView, error) {
	m, err := s.Manifest()
	if err != nil {
		return nil, s.failed(err)
	}
	return newManifestView(m), nil
}

type planInput struct {
	Hosts []string `json:"hosts,omitempty" jsonschema:"only the hosts with these ids, such as claude-code or codex"`
}

type planOutput struct {
	planjson.Plan
	Diffs []fileDiff `json:"diffs"`
}

type fileDiff struct {
	File string `json:"file"`
	Diff string `json:"diff"`
}

func (s *server) plan(_ context.Context, in planInput) (*planOutput, error) {
	e, plan, err := s.Plan(in.Hosts)
	if err != nil {
		return nil, s.failed(err)
	}
	out := &planOutput{Plan: *planjson.Of(e, plan), Diffs: []fileDiff{}}
	for _, d := range diff.Of(plan) {
		out.Diffs = append(out.Diffs, fileDiff{planjson.FullPath(plan.Root, d.Name), strings.Join(d.Lines, "\n")})
	}
	return out, nil
}

type driftOutput struct {
	InSync    bool                  `json:"inSync" jsonschema:"false also when only the manifest has changed"`
	Drifted   []planjson.Change     `json:"drifted" jsonschema:"entries that were edited or removed since the last apply"`
	Conflicts []planjson.Change     `json:"conflicts" jsonschema:"entries of a connector's name that belong to someone else"`
	Unmanaged []reconcile.Unmanaged `json:"unmanaged" jsonschema:"entries that no manifest holds"`
}

func (s *server) drift(_ context.Context, in planInput) (*driftOutput, error) {
	e, plan, err := s.Plan(in.Hosts)
	if err != nil {
		return nil, s.failed(err)
	}
	view := planjson.Of(e, plan)
	isSteady := func(c planjson.Change) bool { return !c.Drift }
	isSettled := func(c planjson.Change) bool { return c.Action != reconcile.Conflict }
	return &driftOutput{
		InSync:    view.InSync,
		Drifted:   slices.DeleteFunc(slices.Clone(view.Changes), isSteady),
		Conflicts: slices.DeleteFunc(view.Changes, isSettled),
		Unmanaged: view.Unmanaged,
	}, nil
}

type telemetryInput struct {
	By    string `json:"by,omitempty" jsonschema:"one row for each tool (the default), connector or host; all keeps them all apart"`
	Since string `json:"since,omitempty" jsonschema:"only use since this time: 12h, 7d, 2w or a date"`
}

func (s *server) telemetry(_ context.Context, in telemetryInput) (*telemetry.Report, error) {
	grouping, err := telemetry.ParseGrouping(cmp.Or(in.By, string(telemetry.ByTool)))
	if err != nil {
		return nil, err
	}
	usage, err := s.Usage(in.Since)
	if err != nil {
		return nil, err
	}
	return new(usage.Report(grouping)), nil
}
