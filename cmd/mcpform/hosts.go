package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/term"
)

func (a *app) hostsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hosts [ID...]",
		Short: "List the hosts, their files and what each does natively",
		Long: `Without an id, shows a table of all hosts and the files of those that are detected.
With ids, shows those hosts in full. It reads no manifest, so "paths" does not count.`,
		Example:           "  mcpform hosts\n  mcpform hosts codex",
		ValidArgsFunction: completeHosts,
	}
	var asJSON bool
	jsonFlag(cmd, &asJSON)
	cmd.RunE = func(_ *cobra.Command, ids []string) error {
		infos, err := localHosts(ids, !asJSON)
		if err != nil {
			return err
		}
		if asJSON {
			return a.printJSON(struct {
				FormatVersion int        `json:"formatVersion"`
				Hosts         []hostInfo `json:"hosts"`
			}{jsonVersion, infos})
		}
		p := newPrinter(a.stdout)
		if len(ids) > 0 {
			p.hostDetails(infos)
		} else {
			p.hostTable(infos)
		}
		return p.Flush()
	}
	return cmd
}

// localHosts describes the given hosts, or all, as they are on this machine.
// With relative, a project's files start at its root and not at the working directory.
func localHosts(ids []string, relative bool) ([]hostInfo, error) {
	machine, err := hosts.Local()
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		ids = slices.Sorted(slices.Values(hosts.IDs()))
	}
	var infos []hostInfo
	for _, id := range ids {
		h, err := hosts.Get(id)
		if err != nil {
			return nil, err
		}
		info := describeHost(h, func(p hosts.Path) (string, bool) {
			file, ok := machine.Resolve(p, dir)
			if relative && file == machine.Join(dir, p.Template) {
				file = p.Template
			}
			return file, ok
		})
		info.Detected = machine.Detects(h)
		infos = append(infos, info)
	}
	return infos, nil
}

func (p *printer) hostTable(infos []hostInfo) {
	// Whole lines are painted once the columns are laid out, since colour has no width.
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 1, ' ', 0)
	fmt.Fprint(columns, strings.ToUpper("  host\tbasis\tproject\t"+strings.Join(capabilityTitles(), "\t")))
	styles := []term.Style{term.Dim}
	var detected []hostInfo
	for _, h := range infos {
		mark, style := " ", term.Plain
		if h.Detected {
			mark, style, detected = "*", term.Green, append(detected, h)
		}
		fmt.Fprintf(columns, "\n%s %s\t%s\t%s", mark, h.ID, h.Evidence.Level, strings.Join(h.marks(), "\t"))
		styles = append(styles, style)
	}
	_ = columns.Flush() // a Builder takes every write
	for i, line := range strings.Split(table.String(), "\n") {
		p.line(p.Paint(styles[i], line))
	}

	p.gap()
	p.paragraph(term.Plain, "", `"yes" is native. mcpform makes up for the rest, except a project file. `+
		`Basis: "ran" is tested against the real program, "vendor" rests on its docs or source, `+
		`and "peers" on other tools.`)
	p.gap()
	if len(detected) == 0 {
		p.line("No host is detected on this machine.")
	} else {
		p.line(p.Paint(term.Bold, "* Detected, with the user file"))
	}
	for _, h := range detected {
		p.line(fmt.Sprintf("  %-19s", h.ID), shortPath(h.User.File))
	}
	p.gap()
	p.line(`Run "mcpform hosts ID" for one host in full.`)
}

func (p *printer) hostDetails(infos []hostInfo) {
	for _, h := range infos {
		state := "not detected"
		if h.Detected {
			state = p.Paint(term.Green, "detected")
		}
		p.gap()
		p.line(p.Paint(term.Bold, h.Name), " (", h.ID, "): ", state)
		for _, f := range slices.Concat(h.fileFacts(), h.capabilityFacts(), h.noteFacts()) {
			p.paragraph(term.Dim, fmt.Sprintf("  %-14s", f.label), strings.ReplaceAll(f.text, "`", ""))
		}
	}
}
