package serve

import (
	"context"
	"io"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/ref"
)

// Locate says why a program would not start in dir with this environment, or
// returns nil. The error spells it as name does. A host looks only on its PATH;
// the launcher, if it is the one to start the program, looks further.
func Locate(ctx context.Context, name ref.Text, path, dir string, env []string, byLauncher bool) error {
	p := program{args: []string{path}, dir: dir, env: env}
	missing := p.locate(name)
	if missing != nil && byLauncher {
		r := newResolver(ctx, cmdline.Serve{}, Config{Stderr: io.Discard, Environ: env})
		if _, err := r.find(ctx, []ref.Text{ref.Plain(path)}, dir, env); err == nil {
			return nil
		}
	}
	return missing
}
