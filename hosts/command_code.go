package hosts

func commandCode() *Host {
	// It takes "type" for its own "transport", and so can share .mcp.json.
	d := unconfirmed()
	d.Forms = []Form{stdio("stdio"), stdio(""), http("http"), http(""), sse("sse")}
	d.OAuth.Supported = true
	d.Switch = Switch{Key: "enabled"}
	settings := each("~/.commandcode/settings.json", ".commandcode/settings.json")
	return &Host{
		ID: "command-code", Name: "Command Code", Evidence: vendor("commandcode.ai/docs/mcp/manage"),
		Markers: paths("~/.commandcode"),
		User:    Files{Paths: paths("~/.commandcode/mcp.json"), Also: others(Shadows, ".mcp.json")},
		Project: Files{Paths: paths(".mcp.json")},
		Off:     []OffList{denied(settings, "permissions", "deny")},
		Dialect: d,
		Reload:  restart,
		Quirks:  []string{"An entry in its local scope, under `~/.commandcode/projects`, hides ours unnoticed."},
	}
}
