package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const calledByHosts = "Called by hosts"

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "mcpform",
		Short:         "Keep every AI-agent host's MCP servers in line with one manifest",
		Example:       "  mcpform init\n  mcpform plan\n  mcpform apply",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			// A short run that builds many small values gains from collecting less often.
			if cmd.GroupID != calledByHosts && os.Getenv("GOGC") == "" {
				debug.SetGCPercent(200)
				debug.SetMemoryLimit(1 << 30)
			}
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("mcpform {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.files, "file", "f", nil, "the manifest: a file or a folder at `PATH`; repeat to unify several")
	flags.StringArrayVarP(&a.tags, "tag", "t", nil, "set a field marked @tag(key), as `key=value`")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Write a manifest", a.initCommand(), a.importCommand(), a.validateCommand(), a.fmtCommand(), a.schemaCommand())
	group("Change hosts' files", a.planCommand(), a.applyCommand(), a.checkCommand(), a.destroyCommand(),
		a.historyCommand(), a.rollbackCommand())
	group("Inspect", a.hostsCommand(), a.renderCommand(), a.doctorCommand(), a.telemetryCommand())
	group("Credentials", a.secretsCommand(), a.loginCommand(), a.logoutCommand())
	group(calledByHosts, a.serveCommand(), a.hookCommand(), a.mcpCommand())
	root.AddCommand(a.versionCommand())
	explainUnknownCommands(root)
	return root
}
