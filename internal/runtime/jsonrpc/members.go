package jsonrpc

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MayRead reports whether some parser reads text as word: Go's ignores case, and
// those in C stop at a NUL.
func MayRead(text, word string) bool {
	text, _, _ = strings.Cut(text, "\x00")
	return strings.EqualFold(text, word)
}

// Members puts the named members of obj in values. It reports whether obj is an
// object that has each of them once at most, spelled exactly.
func Members(obj gjson.Result, values []gjson.Result, names ...string) (plain bool) {
	if !obj.IsObject() {
		return false
	}
	plain = true
	for key, value := range obj.ForEach {
		for i, name := range names {
			if MayRead(key.Str, name) {
				plain = plain && key.Str == name && !values[i].Exists()
				values[i] = value
			}
		}
	}
	return plain
}

// ReplaceMember has f replace each value in obj that a parser may take for name's.
func ReplaceMember(obj, name string, f func(string) string) string {
	var b strings.Builder
	done := 0
	for key, value := range gjson.Parse(obj).ForEach {
		// Index is off only in broken JSON.
		if MayRead(key.Str, name) && value.Index >= done && strings.HasPrefix(obj[value.Index:], value.Raw) {
			b.WriteString(obj[done:value.Index])
			b.WriteString(f(value.Raw))
			done = value.Index + len(value.Raw)
		}
	}
	return b.String() + obj[done:]
}

// KeepTools returns a reply with only the listed tools that keep accepts. Every other byte stays.
func (m *Message) KeepTools(keep func(tool gjson.Result) bool) *Message {
	filter := func(tools string) string {
		list := gjson.Parse(tools)
		all := list.Array()
		var kept []string
		for _, tool := range all {
			if keep(tool) {
				kept = append(kept, tool.Raw)
			}
		}
		if !list.IsArray() || len(kept) == len(all) {
			return tools
		}
		return "[" + strings.Join(kept, ",") + "]"
	}
	inResult := func(result string) string { return ReplaceMember(result, "tools", filter) }
	return New(ReplaceMember(m.Raw, "result", inResult))
}
