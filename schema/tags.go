package schema

import (
	"path/filepath"
	"regexp"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
)

// TagKey returns the key of a tag that is given as "key=value".
func TagKey(tag string) string {
	key, _, _ := strings.Cut(tag, "=")
	return key
}

// DeclaredTags maps each key that -t can set in these files to itself, and each
// shorthand, as in @tag(key,short=a|b), to its key. It skips a faulty file.
func DeclaredTags(files []string) map[string]string {
	keys := map[string]string{}
	for _, file := range files {
		text, err := readText(file)
		if err != nil || !strings.EqualFold(filepath.Ext(file), ".cue") {
			continue
		}
		syntax, err := parser.ParseFile(file, lineEnds.Replace(string(text)))
		if err != nil {
			continue
		}
		ast.Walk(syntax, nil, func(node ast.Node) {
			if attribute, ok := node.(*ast.Attribute); ok {
				declareTags(keys, attribute)
			}
		})
	}
	return keys
}

func declareTags(keys map[string]string, attribute *ast.Attribute) {
	switch name, body := attribute.Split(); name {
	case "if":
		for _, word := range regexp.MustCompile(`[\pL\pN_]+`).FindAllString(body, -1) {
			keys[word] = word
		}
	case "tag":
		const padding = "\" \t\n"
		args := strings.Split(body, ",")
		key := strings.Trim(args[0], padding)
		keys[key] = key
		for _, arg := range args[1:] {
			option, value, _ := strings.Cut(arg, "=")
			if strings.Trim(option, padding) != "short" {
				continue
			}
			for word := range strings.SplitSeq(value, "|") {
				keys[strings.Trim(word, padding)] = key
			}
		}
	}
}
