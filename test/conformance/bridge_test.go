//go:build conformance && unix

package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/mcpform/mcpform/test/conformance/harness"
	"github.com/mcpform/mcpform/test/oauthtest"
)

func TestLauncherProcessesShareOneRefresh(t *testing.T) {
	h := harness.NewHome(t)
	startGnomeKeyring(t, h)
	installBrowser(t, h)
	server := oauthtest.NewServer()
	t.Cleanup(server.Close)
	address := server.URL + "/http"
	writeOAuthManifest(h, address)
	h.Mcpform("login", "remote")
	server.With(func(s *oauthtest.State) { s.Access = "revoked" })

	var launchers errgroup.Group
	for range 6 {
		serve := bridgeCommand(h, "http", address, "--oauth")
		launchers.Go(func() error {
			session, err := connectThrough(t.Context(), serve, "", nil)
			if err != nil {
				return err
			}
			return session.Close()
		})
	}
	if err := launchers.Wait(); err != nil {
		t.Fatal(err)
	}
	server.With(func(s *oauthtest.State) {
		if s.Refreshes != 1 || s.Replays != 0 {
			t.Errorf("%d refreshes and %d replays, want 1 and 0", s.Refreshes, s.Replays)
		}
	})

	h.Mcpform("logout", "remote")
	if r := h.Mcpform("logout", "remote", "--all"); !strings.Contains(r.Stderr, "removed: 0") {
		t.Errorf("logout left something: %s", r)
	}
	if _, err := connectThrough(t.Context(), bridgeCommand(h, "http", address, "--oauth"), "", nil); !asksForLogin(err) {
		t.Errorf("after logout: %v", err)
	}
}

func TestBridgeCarriesServerEverythingThroughARestart(t *testing.T) {
	for transport, mode := range map[string][2]string{"http": {"streamableHttp", "/mcp"}, "sse": {"sse", "/sse"}} {
		t.Run(transport, func(t *testing.T) {
			h := harness.NewHome(t)
			const port = "3901" // the network is ours alone
			h.Setenv("PORT", port)
			kill := startListening(t, h.Command("mcp-server-everything", mode[0]), port)

			progress, updates := make(chan float64, 99), make(chan string, 99)
			session, err := connectThrough(t.Context(), bridgeCommand(h, transport, "http://127.0.0.1:"+port+mode[1]), "", &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Progress },
				ResourceUpdatedHandler:      func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { updates <- r.Params.URI },
				ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					return &mcp.ElicitResult{Action: "decline"}, nil
				},
			})
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			expect := func(tool, arguments, want string) {
				t.Helper()
				params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
				params.SetProgressToken(tool)
				result, err := session.CallTool(t.Context(), params)
				if got, _ := json.Marshal(result); !strings.Contains(fmt.Sprint(string(got), err), want) {
					t.Fatalf("%s: got %.500s, %v; want %q", tool, got, err, want)
				}
			}
			large := strings.Repeat("日本", 10_000)
			expect("echo", `{"message":"`+large+`"}`, "Echo: "+large)
			expect("get-tiny-image", `{}`, "image/png")
			expect("trigger-elicitation-request", `{}`, "declined")
			expect("trigger-long-running-operation", `{"duration":0.3,"steps":3}`, "completed")
			arrives(t, progress)
			prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "simple-prompt"})
			if err != nil || len(prompt.Messages) == 0 {
				t.Fatal(prompt, err)
			}
			const uri = "demo://resource/dynamic/text/1"
			if err := session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}); err != nil {
				t.Fatal(err)
			}

			kill()
			expect("echo", `{"message":"down"}`, "mcpform: remote: ")
			startListening(t, h.Command("mcp-server-everything", mode[0]), port)
			expect("get-sum", `{"a":2,"b":3}`, "is 5")
			// The new session has the old one's subscription, and a stream to report on.
			expect("toggle-subscriber-updates", `{}`, "Started")
			if got := arrives(t, updates); got != uri {
				t.Errorf("an update for %s", got)
			}
		})
	}
}

func arrives[T any](t *testing.T, ch <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-ch:
	case <-time.After(time.Minute):
		t.Fatal("no notification came")
	}
	return v
}

// startListening starts a server, waits for its port and returns what kills it.
func startListening(t *testing.T, server *exec.Cmd, port string) (kill func()) {
	t.Helper()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() { t.Log("killed the server:", errors.Join(server.Process.Kill(), server.Wait())) })
	t.Cleanup(kill)
	for end := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil && conn.Close() == nil {
			return kill
		} else if time.Now().After(end) {
			t.Fatal(err)
		}
	}
}

func bridgeCommand(h *harness.Home, transport, address string, flags ...string) *exec.Cmd {
	serve := h.Command("mcpform", append([]string{"serve", "--connector", "remote", "--transport", transport, "--url", address}, flags...)...)
	serve.Stderr = os.Stderr
	return serve
}

// connectThrough is a stdio host. With no version it tries the newest first.
func connectThrough(ctx context.Context, serve *exec.Cmd, version string, opts *mcp.ClientOptions) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "host", Version: "1"}, opts).
		Connect(ctx, &mcp.CommandTransport{Command: serve}, &mcp.ClientSessionOptions{ProtocolVersion: version})
}

func writeOAuthManifest(h *harness.Home, address string) {
	server := harness.Def{Transport: "http", URL: address, Auth: map[string]string{"type": "oauth"}}
	h.WriteJSON("mcpform.cue", map[string]any{"connectors": map[string]any{"remote": map[string]any{"server": server}}})
}

func asksForLogin(err error) bool {
	return err != nil && strings.Contains(err.Error(), "run `mcpform login remote`")
}

// installBrowser gives the home a browser that follows redirects and asks nothing.
func installBrowser(t *testing.T, h *harness.Home) {
	t.Helper()
	h.Write("~/bin/xdg-open", "#!"+h.Tool("node")+"\nfetch(process.argv[2])\n")
	if err := os.Chmod(h.Path("~/bin/xdg-open"), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("PATH", h.Path("~/bin")+":"+filepath.Dir(h.Tool("node"))+":/usr/bin:/bin")
}
