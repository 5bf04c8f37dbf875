package importer

import "github.com/mcpform/mcpform/render/edit"

// object builds the JSON that the schema is asked about.
type object struct{ edit.Value }

func newObject() *object { return &object{edit.Value{Kind: edit.Object}} }

func (o *object) set(key string, v edit.Value) *object { return &object{o.With([]string{key}, v)} }
