//go:build conformance

package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// reply writes one turn in the form of an API.
type reply struct {
	w      http.ResponseWriter
	stream bool
}

type object = map[string]any

// send writes a whole answer, or one event of a stream.
func (r reply) send(v object) {
	if !r.stream {
		r.w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(r.w, compact(v))
		return
	}
	r.w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := v["type"]; ok {
		fmt.Fprintf(r.w, "event: %s\n", name)
	}
	fmt.Fprintf(r.w, "data: %s\n\n", compact(v))
}

func compact(v object) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // a fault in the test's script
	}
	return string(text)
}

func (r reply) anthropic(t turn) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": "msg_" + t.id, "type": "message", "role": "assistant", "model": "m", "content": []object{}, "usage": usage}
	block, delta, stop := object{"type": "text", "text": Done}, object{"type": "text_delta", "text": Done}, "end_turn"
	empty := object{"type": "text", "text": ""}
	if t.tool != "" {
		block, stop = object{"type": "tool_use", "id": t.id, "name": t.tool, "input": t.input}, "tool_use"
		empty = object{"type": "tool_use", "id": t.id, "name": t.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": compact(t.input)}
	}
	if !r.stream {
		message["content"], message["stop_reason"] = []object{block}, stop
		r.send(message)
		return
	}
	r.send(object{"type": "message_start", "message": message})
	r.send(object{"type": "content_block_start", "index": 0, "content_block": empty})
	r.send(object{"type": "content_block_delta", "index": 0, "delta": delta})
	r.send(object{"type": "content_block_stop", "index": 0})
	r.send(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
	r.send(object{"type": "message_stop"})
}

func (r reply) chat(t turn) {
	message, stop := object{"role": "assistant", "content": Done}, "stop"
	if t.tool != "" {
		call := object{"index": 0, "id": t.id, "type": "function", "function": object{"name": t.tool, "arguments": compact(t.input)}}
		message, stop = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	send := func(kind string, choice object) {
		choice["index"] = 0
		r.send(object{
			"id": "chat_" + t.id, "object": kind, "created": 1, "model": "m", "choices": []object{choice},
			"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		})
	}
	if !r.stream {
		send("chat.completion", object{"message": message, "finish_reason": stop})
		return
	}
	send("chat.completion.chunk", object{"delta": message})
	send("chat.completion.chunk", object{"delta": object{}, "finish_reason": stop})
	fmt.Fprint(r.w, "data: [DONE]\n\n")
}

func (r reply) responses(t turn) {
	item := object{"type": "message", "id": "msg_" + t.id, "role": "assistant", "content": []object{{"type": "output_text", "text": Done}}}
	if t.tool != "" {
		item = object{"type": "function_call", "call_id": t.id, "name": t.tool, "arguments": compact(t.input)}
	}
	if t.namespace != "" {
		item["namespace"] = t.namespace
	}
	response := object{"id": "resp_" + t.id}
	r.send(object{"type": "response.created", "response": response})
	r.send(object{"type": "response.output_item.done", "item": item})
	r.send(object{"type": "response.completed", "response": response})
}

func (r reply) gemini(t turn) {
	part := object{"text": Done}
	if t.tool != "" {
		part = object{"functionCall": object{"name": t.tool, "args": t.input}}
	}
	r.send(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}})
}
