package edit

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// loadYAML parses the one document in src. Its errors leave out the file's own text.
func loadYAML(src []byte) (*yaml.Node, error) {
	for pos, c := range string(src) {
		if c == '\r' && at(src, pos+1) != '\n' || c == 0x85 || c == 0x2028 || c == 0x2029 || c == 0xfeff {
			const fault = "an invisible character (U+%04X) that YAML readers disagree on; remove or escape it"
			return nil, errorAt(src, pos, fault, c)
		}
	}
	if err := countValues(src, ",[{", "-:?"); err != nil {
		return nil, err
	}
	var doc, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(src))
	err := decoder.Decode(&doc)
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err == nil {
		return nil, &Error{second.Line, 1, "a second YAML document starts here, but the file must hold only one"}
	}
	if errors.Is(err, io.EOF) {
		return &doc, nil
	}
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return nil, errorAt(src, 0, "invalid YAML")
	}
	msg := fault.Message
	switch {
	case fault.Stage == yaml.ReaderStage:
		return nil, errorAt(src, fault.Mark.Index, "invalid YAML: a control character, or text that is not UTF-8")
	case strings.Contains(msg, "max depth"):
		msg = tooDeep(nil, 0).Msg
	case strings.HasPrefix(msg, "unknown anchor"):
		msg = "invalid YAML: an alias without an anchor; quote a value that starts with *"
	case fault.Stage == yaml.ResolverStage, strings.Contains(msg, "YAML tag"):
		msg = "invalid YAML: a malformed tag, or a value that does not fit its tag"
	default:
		msg = "invalid YAML: " + msg
	}
	found := &Error{max(1, fault.Mark.Line), max(1, fault.Mark.Column), msg}
	return nil, found.clamp(src)
}
