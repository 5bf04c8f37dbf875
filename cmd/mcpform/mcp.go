package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/runtime/telemetry"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/sdk"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent read the connectors, plan, drift and telemetry",
		Long: `Serve MCP on standard input and output, with the tools connectors, plan, drift and
telemetry. None of them writes anything, and what may be a credential is masked.
The manifest is read anew for each call.`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			s := &ownServer{a, stop}
			err := sdk.NewServer("mcpform", sdk.WithVersion(buildVersion()),
				sdk.WithInstructions(`mcpform keeps the MCP servers of agent hosts in line with one manifest. These tools only read. To change a server, edit the manifest and have the user run "mcpform apply".`),
				sdk.WithTools(
					sdk.NewTool("connectors", "List the MCP servers that the manifest declares.", s.connectors, sdk.ReadOnly()),
					sdk.NewTool("plan", `Show what "mcpform apply" would change in each host's files, with diffs, and what a host cannot do natively.`, s.plan, sdk.ReadOnly()),
					sdk.NewTool("drift", "List the entries in hosts' files that were changed by hand, that conflict, or that no manifest holds.", s.drift, sdk.ReadOnly()),
					sdk.NewTool("telemetry", "Show calls, errors, latency and estimated tokens of MCP tools on this machine, and the tools that are never called.", s.telemetry, sdk.ReadOnly()),
				)).ServeStdio(ctx)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		},
	}
}

// ownServer holds the tools of "mcpform mcp".
type ownServer struct {
	app  *app
	stop context.CancelCauseFunc
}

// failed ends the server after a manifest that was past a limit, since nothing
// else stops its evaluation.
func (s *ownServer) failed(err error) error {
	if errors.Is(err, schema.ErrLimit) {
		s.stop(err)
	}
	return err
}

func (s *ownServer) connectors(context.Context, struct{}) (*manifestView, error) {
	m, err := s.app.loadManifest()
	if err != nil {
		return nil, s.failed(err)
	}
	return newManifestView(m), nil
}

type planInput struct {
	Hosts []string `json:"hosts,omitempty" jsonschema:"only the hosts with these ids, such as claude-code or codex"`
}

type planOutput struct {
	planJSON
	Diffs []fileDiff `json:"diffs"`
}

type fileDiff struct {
	File string `json:"file"`
	Diff string `json:"diff"`
}

func (s *ownServer) plan(_ context.Context, in planInput) (*planOutput, error) {
	_, _, plan, err := s.app.plan(&runFlags{hosts: in.Hosts})
	if err != nil {
		return nil, s.failed(err)
	}
	out := &planOutput{planJSON: *newPlanJSON(plan), Diffs: []fileDiff{}}
	for _, d := range plan.Diffs() {
		out.Diffs = append(out.Diffs, fileDiff{fullPath(plan.Root, d.File), strings.Join(d.Lines, "\n")})
	}
	return out, nil
}

type driftOutput struct {
	InSync    bool                  `json:"inSync" jsonschema:"false also when only the manifest has changed"`
	Drifted   []changeJSON          `json:"drifted" jsonschema:"entries that were edited or removed since the last apply"`
	Conflicts []changeJSON          `json:"conflicts" jsonschema:"entries of a connector's name that belong to someone else"`
	Unmanaged []reconcile.Unmanaged `json:"unmanaged" jsonschema:"entries that no manifest holds"`
}

func (s *ownServer) drift(_ context.Context, in planInput) (*driftOutput, error) {
	_, _, plan, err := s.app.plan(&runFlags{hosts: in.Hosts})
	if err != nil {
		return nil, s.failed(err)
	}
	view := newPlanJSON(plan)
	return &driftOutput{
		InSync:    view.InSync,
		Drifted:   slices.DeleteFunc(slices.Clone(view.Changes), func(c changeJSON) bool { return !c.Drift }),
		Conflicts: slices.DeleteFunc(view.Changes, func(c changeJSON) bool { return c.Action != reconcile.Conflict }),
		Unmanaged: view.Unmanaged,
	}, nil
}

type telemetryInput struct {
	By    string `json:"by,omitempty" jsonschema:"one row for each tool (the default), connector or host; all keeps them all apart"`
	Since string `json:"since,omitempty" jsonschema:"only use since this time: 12h, 7d, 2w or a date"`
}

func (s *ownServer) telemetry(_ context.Context, in telemetryInput) (*telemetry.Report, error) {
	grouping, err := telemetry.ParseGrouping(cmp.Or(in.By, string(telemetry.ByTool)))
	if err != nil {
		return nil, err
	}
	usage, err := s.app.readUsage(in.Since)
	if err != nil {
		return nil, err
	}
	return new(usage.Report(grouping)), nil
}
