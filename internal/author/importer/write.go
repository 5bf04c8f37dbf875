package importer

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/mcpform/mcpform/internal/parallel"
	"github.com/mcpform/mcpform/schema"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/token"

	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/render/edit"
)

const mixin = "_unwrapped"

// write makes the manifest, and holds its text to what each entry needs.
func (im *importer) write(files []*reconcile.Live, all []*candidate) error {
	im.taken = taken(all)
	if im.Result.Hosts = im.listHosts(files); len(im.Result.Hosts) == 0 {
		return nil
	}
	if im.declared != nil {
		c, err := im.pull(files)
		if err == nil {
			im.Text, err = fragment(c)
		}
		if err == nil {
			_, err = im.reload(im.Text)
		}
		return err
	}
	groups := map[string][]*candidate{}
	for _, c := range im.taken {
		if groups[c.entry.Name] == nil {
			im.Connectors = append(im.Connectors, c.entry.Name)
		}
		groups[c.entry.Name] = append(groups[c.entry.Name], c)
	}
	namesakes := map[string][]*candidate{}
	for _, c := range all {
		namesakes[c.entry.Name] = append(namesakes[c.entry.Name], c)
	}
	connectors := make([]connector, len(im.Connectors))
	for i, id := range im.Connectors {
		var err error
		if connectors[i], err = im.merge(groups[id]); err != nil {
			return err
		}
		// Which host a new one should follow is for the user to say.
		connectors[i].closed = differInSwitches(namesakes[id])
	}
	text, err := im.manifest(connectors)
	if err == nil {
		err = im.check(text, files)
	}
	if err == nil && im.Connector != "" {
		text, err = fragment(connectors[0])
	}
	im.Text = text
	return err
}

// listHosts returns the hosts that gave a server. If none did, the manifest is a
// start for those that have a file.
func (im *importer) listHosts(files []*reconcile.Live) []string {
	var ids []string
	for _, file := range files {
		listed := slices.ContainsFunc(im.taken, func(c *candidate) bool { return c.file == file })
		if len(im.taken) == 0 && im.Connector == "" {
			_, err := os.Stat(file.Path)
			listed = err == nil
		}
		for _, h := range file.Hosts {
			if listed {
				ids = append(ids, h.ID)
			}
		}
	}
	return ids
}

func (im *importer) reload(text []byte) (*schema.Manifest, error) {
	m, err := im.load("import.cue", text)
	if err != nil {
		return nil, fmt.Errorf("the imported manifest is not valid: %v", err) //nolint:errorlint // its places are in no file
	}
	return m, nil
}

// check renders the finished text. It fails only if merging or spelling is at fault.
func (im *importer) check(text []byte, files []*reconcile.Live) error {
	m, err := im.reload(text)
	if err != nil {
		return err
	}
	return parallel.Each(files, func(file *reconcile.Live) error {
		if !slices.Contains(im.Result.Hosts, file.Hosts[0].ID) {
			return nil
		}
		results, err := renderAll(m, file)
		for _, c := range im.taken {
			if c.file == file && (err != nil || results[c.entry.Name].fingerprint != c.want) {
				return cmp.Or(err, fmt.Errorf("%q of %s would not survive being merged with the other hosts' entries; import that host alone, with --host", c.entry.Name, file.Path))
			}
		}
		return nil
	})
}

func (im *importer) manifest(connectors []connector) ([]byte, error) {
	head := newObject().text("name", im.Manifest.Name).text("scope", string(im.Manifest.Scope)).set("hosts", edit.Strings(im.Result.Hosts))
	paths := newObject()
	for _, id := range im.Result.Hosts {
		paths.text(id, im.paths[id])
	}
	decls := fields(head.set("paths", paths.Value).Value)
	if sources := im.secretsValue(im.taken); len(sources.Fields) > 0 {
		decls = append(decls, section(field("secrets", expr(sources))))
	}

	var list []ast.Decl
	unwrapped := false
	for i, c := range connectors {
		if len(c.hosts) == len(im.Result.Hosts) && !c.closed {
			c.hosts = nil
		}
		server := expr(withoutDefault(c.server))
		if isStdio(c.server) && c.server.Get(wrapKey).Text == "false" {
			unwrapped = true
			server = ast.NewBinExpr(token.AND, ast.NewIdent(mixin), expr(c.server.With([]string{wrapKey}, edit.Value{})))
		}
		if list = append(list, c.field(server)); i > 0 {
			section(list[i])
		}
	}
	if unwrapped {
		f := &ast.Field{Label: ast.NewIdent(mixin), Value: block(field(wrapKey, ast.NewBool(false)))}
		ast.AddComment(f, &ast.CommentGroup{Doc: true, List: []*ast.Comment{
			{Slash: token.NewSection.Pos(), Text: "// These servers ran without the launcher, and still do. Take this off one to record its telemetry."},
		}})
		decls = append(decls, f)
	}
	return format.Node(&ast.File{Decls: append(decls, section(field("connectors", block(list...))))})
}

// fragment spells one connector for a manifest that exists.
func fragment(c connector) ([]byte, error) {
	return format.Node(&ast.File{Decls: []ast.Decl{field("connectors", shorthand(c.field(expr(withoutDefault(c.server)))))}})
}

func withoutDefault(server edit.Value) edit.Value {
	if server.Get(wrapKey).Equal(edit.Boolean(isStdio(server))) {
		return server.With([]string{wrapKey}, edit.Value{})
	}
	return server
}

func (c *connector) field(server ast.Expr) *ast.Field {
	list := append(fields(newObject().set("hosts", edit.Strings(c.hosts)).Value), field("server", server))
	for _, f := range c.platforms.Fields {
		list = append(list, field("platforms", shorthand(field(f.Key, expr(f.Value)))))
	}
	list = append(list, fields(newObject().set("hooks", c.hooks).Value)...)
	if len(list) == 1 {
		return field(c.id, shorthand(list[0]))
	}
	return field(c.id, block(list...))
}
