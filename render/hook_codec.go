package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpform/mcpform/render/edit"
)

// hookCodec takes every key of an entry for ours but its labels, since hosts
// have many, such as "async" and "if", that would disarm a guard.
type hookCodec struct{}

func isLabel(key string) bool { return key == "name" || key == "description" || key == "statusMessage" }

func (hookCodec) Fingerprint(v edit.Value) string {
	if IsVacancy(v) {
		return ""
	}
	text, _ := withoutLabels(v).MarshalJSON() // a parsed value always has a JSON form
	return digest(text)
}

// withoutLabels drops the labels, sorts the keys and respells the numbers.
func withoutLabels(v edit.Value) edit.Value {
	out := edit.Value{Kind: v.Kind, Text: v.Text}
	if n, err := strconv.ParseFloat(v.Text, 64); v.Kind == edit.Number && err == nil {
		return edit.Num(n)
	}
	for _, item := range v.Items {
		out.Items = append(out.Items, withoutLabels(item))
	}
	for _, f := range v.Fields {
		if !isLabel(f.Key) {
			out.Fields = append(out.Fields, edit.Field{Key: f.Key, Value: withoutLabels(f.Value)})
		}
	}
	slices.SortStableFunc(out.Fields, func(a, b edit.Field) int { return strings.Compare(a.Key, b.Key) })
	return out
}

func (c hookCodec) Merge(live, want edit.Value) edit.Value {
	if had, group := live.Get(hooksKey).Items, want.Get(hooksKey).Items; len(had) == 1 && len(group) == 1 {
		want = want.With([]string{hooksKey}, edit.Value{Kind: edit.List, Items: []edit.Value{c.Merge(had[0], group[0])}})
	}
	for _, f := range live.Fields {
		if isLabel(f.Key) {
			want = want.With([]string{f.Key}, f.Value)
		}
	}
	return want
}

// Role hides a command line that no manifest has: it may hold anything.
func (hookCodec) Role(path []string) Role {
	if len(path) == 0 || slices.ContainsFunc(path, isLabel) {
		return Foreign
	}
	if slices.Contains([]string{"matcher", "type", "timeout", "timeoutSec"}, path[len(path)-1]) {
		return Setting
	}
	return Credential
}
