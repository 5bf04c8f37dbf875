package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMirroredArgumentsSatisfyTheServerEvenUnlisted(t *testing.T) {
	t.Parallel()
	r := newRemote(t, flavours()[2])
	var runs atomic.Int64
	r.server.Load().AddTool(&mcp.Tool{Name: "sql", InputSchema: json.RawMessage(`{"type":"object","properties":{
		"region":{"type":"string","x-mcp-header":"Region"},
		"opts":{"type":"object","properties":{"n":{"type":"integer","x-mcp-header":"N"},"dry":{"type":"boolean","x-mcp-header":"Dry"}}}}}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return textResult(fmt.Sprint("run ", runs.Add(1))), nil
		})
	h := r.host(t)
	for i, arguments := range []string{
		`{"region":"us-west1","opts":{"n":-42,"dry":false}}`,
		`{"region":" 世界\r\nX: y","opts":{"n":1e3}}`,
		`{"region":"=?base64?literal?="}`,
		`{"region":null,"opts":null}`,
	} {
		h.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sql","arguments":` + arguments + h.meta + `}}`)
		h.expect(fmt.Sprintf(`"run %d"`, i+1))
	}
}

func TestToolsWithInvalidMirrorsAreLeftOut(t *testing.T) {
	t.Parallel()
	const a = `{"type":"string","x-mcp-header":"A"}`
	schemas := map[string]string{
		"good-plain":    `{"properties":{"a":` + a + `}}`,
		"good-nullable": `{"properties":{"a":{"type":["integer","null"],"x-mcp-header":"A"}}}`,
		"good-as-data":  `{"properties":{"x-mcp-header":{"default":{"x-mcp-header":""}}}}`,
		"bad-empty":     `{"properties":{"a":{"type":"string","x-mcp-header":""}}}`,
		"bad-name":      `{"properties":{"a":{"type":"string","x-mcp-header":"A: b"}}}`,
		"bad-number":    `{"properties":{"a":{"type":"number","x-mcp-header":"A"}}}`,
		"bad-twice":     `{"properties":{"a":` + a + `,"b":` + strings.ToLower(a) + `}}`,
		"bad-items":     `{"properties":{"a":{"items":` + a + `}}}`,
		"bad-any-of":    `{"anyOf":[{"properties":{"a":` + a + `}}]}`,
		"bad-defs":      `{"$defs":{"a":` + a + `}}`,
	}
	var tools []string
	for name, schema := range schemas {
		tools = append(tools, fmt.Sprintf(`{"name":%q,"inputSchema":%s}`, name, schema))
	}
	h := newHost(t, Config{Transport: "http", URL: script(t, func(w http.ResponseWriter, _ *http.Request, m *message) {
		reply(w, m, `{"nextCursor":"c","tools":[`+strings.Join(tools, ",")+`]}`)
	})})
	h.send(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + meta + `}}`)
	line := h.expect(`"id":1`, `"nextCursor":"c"`)
	for name := range schemas {
		good := strings.HasPrefix(name, "good")
		if listed, logged := strings.Contains(line, name), strings.Contains(h.log.String(), name); listed != good || logged == good {
			t.Errorf("%s: listed %t, logged %t", name, listed, logged)
		}
	}
}

func TestVersionErrorReachesTheHostWhole(t *testing.T) {
	t.Parallel()
	const object = `{"code":-32022,"message":"Unsupported","data":{"supported":["2027-01-01"]}}`
	h := newHost(t, Config{Transport: "http", URL: script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) {
		http.Error(w, `{"jsonrpc":"2.0","error":`+object+`}`, http.StatusBadRequest)
	})})
	h.send(discover)
	h.expect(`"id":"d"`, object)
}
