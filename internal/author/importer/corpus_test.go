package importer_test

import (
	"testing"

	"github.com/mcpform/mcpform/test/corpustest"

	"github.com/mcpform/mcpform/internal/author/importer"
	"github.com/mcpform/mcpform/schema"
)

func TestRealFilesImport(t *testing.T) {
	corpustest.Each(t, func(t *testing.T, id, _, text string) {
		h := newHome(t)
		h.file(t, id, schema.User, text)
		opts := h.options(schema.User, id)
		r, err := importer.Run(t.Context(), h.Engine, opts)
		must(t, err)
		h.adopts(t, r)
		t.Logf("%d imported, %d left", len(r.Connectors), len(r.Left))

		opts.Rewrite, opts.Keystore = true, keystore{}
		h.settles(t, opts)
	})
}
