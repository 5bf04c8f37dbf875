package claudetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type object = map[string]any

type player struct {
	Script
	run   Run
	input *json.Decoder
	// sent numbers the requests, and polls counts those for the servers' status.
	sent, polls int
}

func play() {
	p := &player{input: json.NewDecoder(os.Stdin), run: Run{PID: os.Getpid(), Args: os.Args[1:], Env: os.Environ(), Files: map[string]string{}}}
	must(json.Unmarshal([]byte(os.Getenv(scriptVariable)), &p.Script))
	p.dieIf(DieAtOnce)
	for _, arg := range p.run.Args {
		flag, value, _ := strings.Cut(arg, "=")
		if content, err := os.ReadFile(value); err == nil {
			p.run.Files[flag] = string(content)
		}
	}
	for p.run.Prompt == "" {
		p.handle(p.read())
	}
	record, err := json.Marshal(p.run)
	must(err)
	must(os.WriteFile(p.Record, record, 0o600))

	for name, server := range p.servers() {
		if server.Get("type").Str == "sdk" {
			p.shakeHands(name)
		}
	}
	write(object{"type": "system", "subtype": "init", "session_id": "s", "model": "m", "tools": p.run.Allow})
	for _, line := range p.Print {
		fmt.Println(line)
	}
	var results []string
	for _, call := range p.Calls {
		results = append(results, p.use(call))
	}
	p.dieIf(Die)
	if p.End == Hang {
		time.Sleep(time.Minute)
	}
	answer := strings.Join(results, "\n")
	write(message("assistant", object{"type": "text", "text": answer}))
	if p.End == Fail {
		write(object{"type": "result", "subtype": "error_max_turns", "is_error": true, "errors": []string{"too many turns"}})
		os.Exit(1)
	}
	write(object{"type": "result", "subtype": "success", "result": answer, "num_turns": len(results) + 1})
	_, err = io.Copy(io.Discard, os.Stdin)
	must(err)
}

func (p *player) servers() map[string]gjson.Result {
	return gjson.Get(p.run.Files["--mcp-config"], "mcpServers").Map()
}

func (p *player) handle(line gjson.Result) {
	if line.Get("type").Str == "user" {
		p.run.Prompt = line.Get("message.content").Str
		return
	}
	response := object{"subtype": "success", "request_id": line.Get("request_id").Str}
	switch line.Get("request.subtype").Str {
	case "mcp_status":
		response["response"] = object{"mcpServers": p.status()}
	case "apply_flag_settings":
		must(json.Unmarshal([]byte(line.Get("request.settings.permissions").Raw), &p.run))
		if p.End == Outdated {
			response["subtype"], response["error"] = "error", "unsupported subtype"
		}
	}
	write(object{"type": "control_response", "response": response})
}

func (p *player) status() (list []object) {
	p.polls++
	for name := range p.servers() {
		server := object{"name": name, "status": "pending"}
		if tools, starts := p.Connectors[name]; p.polls > 1 && starts {
			var listed []object
			for _, tool := range tools {
				listed = append(listed, object{"name": tool})
			}
			server["status"], server["tools"] = "connected", listed
		} else if p.polls > 1 {
			server["status"], server["error"] = "failed", "Connection closed"
		}
		list = append(list, server)
	}
	return list
}

func (p *player) shakeHands(server string) {
	p.send(rpc(server, object{"id": 0, "method": "initialize", "params": object{
		"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "claudetest", "version": "1"},
	}}))
	if reply := p.await(); !reply.Get("response.mcp_response.result.serverInfo").Exists() {
		panic("no handshake: " + reply.Raw)
	}
	p.send(rpc(server, object{"method": "notifications/initialized"}))
	p.await()
}

func (p *player) use(call Call) string {
	name, arguments := "mcp__"+call.Server+"__"+call.Tool, json.RawMessage(cmp.Or(call.Arguments, "{}"))
	write(message("assistant", object{"type": "tool_use", "id": "t", "name": name, "input": arguments}))
	text, failed := p.call(call, name, arguments)
	write(message("user", object{"type": "tool_result", "tool_use_id": "t", "content": text, "is_error": failed}))
	return text
}

func (p *player) call(call Call, name string, arguments json.RawMessage) (text string, failed bool) {
	if !call.Unguarded {
		p.send(object{"subtype": "hook_callback", "callback_id": "guard", "input": object{"tool_name": name}})
		if verdict := p.await().Get("response.hookSpecificOutput"); verdict.Get("permissionDecision").Str == "deny" {
			return verdict.Get("permissionDecisionReason").Str, true
		}
	}
	if _, ok := p.Connectors[call.Server]; ok && !slices.Contains(p.run.Deny, name) {
		return "ran", false
	}
	if call.Again {
		p.shakeHands(call.Server)
	}
	p.sendCall(call.Server, call.Tool, arguments)
	if call.AbandonAfter != "" {
		request := fmt.Sprint(p.sent)
		p.sendCall(call.Server, call.AbandonAfter, json.RawMessage("{}"))
		p.await()
		write(object{"type": "control_cancel_request", "request_id": request})
		return "abandoned", true
	}
	reply := p.await()
	if reply.Get("subtype").Str == "error" {
		return reply.Get("error").Str, true
	}
	result := reply.Get("response.mcp_response.result")
	return result.Get("content.0.text").Str, result.Get("isError").Bool()
}

func (p *player) sendCall(server, tool string, arguments json.RawMessage) {
	params := object{"name": tool, "arguments": arguments}
	p.send(rpc(server, object{"id": p.sent, "method": "tools/call", "params": params}))
}

func (p *player) send(request object) {
	p.sent++
	write(object{"type": "control_request", "request_id": fmt.Sprint(p.sent), "request": request})
}

// await returns the response to the latest request, which must be the next line.
func (p *player) await() gjson.Result {
	response := p.read().Get("response")
	if response.Get("request_id").Str != fmt.Sprint(p.sent) {
		panic("an answer to another request: " + response.Raw)
	}
	return response
}

func (p *player) read() gjson.Result {
	var line json.RawMessage
	must(p.input.Decode(&line))
	return gjson.ParseBytes(line)
}

func (p *player) dieIf(end End) {
	if p.End == end {
		fmt.Print(`{"type":"assis`)
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(3)
	}
}

func rpc(server string, message object) object {
	message["jsonrpc"] = "2.0"
	return object{"subtype": "mcp_message", "server_name": server, "message": message}
}

func message(role string, block object) object {
	return object{"type": role, "message": object{"role": role, "content": []object{block}}}
}

func write(line object) { must(json.NewEncoder(os.Stdout).Encode(line)) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}
