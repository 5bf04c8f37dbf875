package importer

import (
	"fmt"
	"os"
	"slices"

	"github.com/mcpform/mcpform/internal/author/manifest"
	"github.com/mcpform/mcpform/internal/parallel"
	"github.com/mcpform/mcpform/schema"

	"github.com/mcpform/mcpform/reconcile"
)

// write makes the manifest, and holds its text to what each entry needs.
func (im *importer) write(files []*reconcile.Live, all []*candidate) (text []byte, _ error) {
	if im.declared != nil {
		c, err := im.pull(files)
		if err != nil {
			return nil, err
		}
		text, err := manifest.Fragment(c)
		if err != nil {
			return nil, err
		}
		_, err = im.reload(text)
		return text, err
	}
	namesakes := map[string][]*candidate{}
	for _, c := range all {
		if c.left == "" && len(taken(namesakes[c.entry.Name])) == 0 {
			im.Connectors = append(im.Connectors, c.entry.Name)
		}
		namesakes[c.entry.Name] = append(namesakes[c.entry.Name], c)
	}
	var connectors []manifest.Connector
	for _, id := range im.Connectors {
		c, err := im.merge(taken(namesakes[id]))
		if err != nil {
			return nil, err
		}
		// Where the hosts differ in what is off, the user must say which one a new host follows.
		if len(c.Hosts) == len(im.Result.Hosts) && !differInSwitches(namesakes[id]) && im.Connector == "" {
			c.Hosts = nil
		}
		connectors = append(connectors, c)
	}
	head := im.manifestOf(im.taken...)
	head.Hosts, head.Paths = im.Result.Hosts, im.paths
	text, err := manifest.Text(head, connectors)
	if err != nil {
		return nil, err
	}
	if err := im.check(text, files); err != nil || im.Connector == "" {
		return text, err
	}
	return manifest.Fragment(connectors[0])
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
			if err == nil && c.file == file && results[c.entry.Name].fingerprint != c.want {
				return fmt.Errorf("%q of %s would not survive being merged with the other hosts' entries; "+
					"import that host alone, with --host", c.entry.Name, file.Path)
			}
		}
		return err
	})
}
