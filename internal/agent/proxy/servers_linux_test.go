package proxy_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// referenceServers configures the "everything" and filesystem servers from npm.
func referenceServers(s *site, more string) (configuration string, everything []string) {
	modules := os.Getenv("DAUBERT_TEST_NODE_MODULES")
	if modules == "" {
		s.Skip("set DAUBERT_TEST_NODE_MODULES to a node_modules with @modelcontextprotocol/server-everything and server-filesystem")
	}
	node, servers := corpus.Tool(s, "node"), modules+"/@modelcontextprotocol/server-"
	return fmt.Sprintf(`backends:
  everything: {command: [%[1]s, %[2]severything/dist/index.js, stdio], read: %[3]s}
  files: {command: [%[1]s, %[2]sfilesystem/dist/index.js, %[4]s, "${DAUBERT_WORK}"], read: %[3]s, %[5]s}
`, node, servers, modules, filepath.Dir(s.log), more), []string{node, servers + "everything/dist/index.js", "stdio"}
}

func TestReferenceServers(t *testing.T) {
	s, ctx := newSite(t), context.Background()
	configuration, everything := referenceServers(s, "ask: read_text_file")
	passphrase := s.put("passphrase", "made up for this test\n")
	must(t, s.command(s.daubert, "approve", s.folder, "--broker", "--examiner", "examiner", "--passphrase-file", passphrase).Start())
	var steps, updates atomic.Int32
	url, _ := s.listen(configuration)
	c := s.overHTTP(url, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			if r.Params.ProgressToken == "mine" {
				steps.Add(1)
			}
		},
		ResourceUpdatedHandler: func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updates.Add(1) },
	})
	holds(t, c.tools(), " echo ", " get-sum ", " write_file ")

	t.Run("answers are those of the server itself", func(t *testing.T) {
		direct := s.connect(&mcp.CommandTransport{Command: s.command(everything[0], everything[1:]...)}, nil)
		listed, err := c.ListResources(ctx, nil)
		must(t, err)
		for name, ask := range map[string]func(client) (any, error){
			"image": func(c client) (any, error) {
				r, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "get-tiny-image"})
				must(t, err)
				return r.Content, nil
			},
			"resource": func(c client) (any, error) {
				r, err := c.ReadResource(ctx, &mcp.ReadResourceParams{URI: listed.Resources[0].URI})
				must(t, err)
				return r.Contents, nil
			},
			"prompt": func(c client) (any, error) {
				r, err := c.GetPrompt(ctx, &mcp.GetPromptParams{Name: "args-prompt", Arguments: map[string]string{"city": "Zürich"}})
				must(t, err)
				return r.Messages, nil
			},
			"templates": func(c client) (any, error) { return c.ListResourceTemplates(ctx, nil) },
			"prompts":   func(c client) (any, error) { return c.ListPrompts(ctx, nil) },
			"completion": func(c client) (any, error) {
				return c.Complete(ctx, &mcp.CompleteParams{
					Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "completable-prompt"},
					Argument: mcp.CompleteParamsArgument{Name: "department", Value: "E"},
				})
			},
		} {
			want, err := ask(direct)
			must(t, err)
			if got, err := ask(c); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v; want %+v", name, got, err, want)
			}
		}
		_, err = c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "demo://resource/dynamic/text/3"})
		must(t, err)
		long := &mcp.CallToolParams{Name: "trigger-long-running-operation", Arguments: with{"duration": 0.3, "steps": 3}}
		long.SetProgressToken("mine")
		_, err = c.CallTool(ctx, long)
		must(t, err)
		must(t, c.Subscribe(ctx, &mcp.SubscribeParams{URI: listed.Resources[0].URI}))
		c.call("toggle-subscriber-updates", nil)
		eventually(t, "progress and an update have come", func() bool { return steps.Load() == 3 && updates.Load() > 0 })
	})

	t.Run("an allowed call cannot change evidence", func(t *testing.T) {
		for tool, arguments := range map[string]with{
			"write_file":       {"path": s.log, "content": "nothing happened"},
			"edit_file":        {"path": s.log, "edits": []with{{"oldText": "mallory", "newText": "alice"}}},
			"move_file":        {"source": s.log, "destination": s.log + ".old"},
			"create_directory": {"path": s.log + ".d"},
		} {
			a := c.call(tool, arguments)
			holds(t, s.entries(a.call), `"allow":true`)
			if !a.isError || strings.Contains(a.text, "Access denied") { // the kernel must refuse it, and not the server
				t.Errorf("%s gave %+v", tool, a)
			}
		}
		s.evidenceIsIntact()
		holds(t, c.call("write_file", with{"path": s.folder + "/work/note", "content": "kept"}).text, "Successfully")
	})

	t.Run("the ledger leads from a finding to the evidence", func(t *testing.T) {
		eventually(t, "the broker runs", func() bool { return strings.Contains(s.entries(""), "approval.broker") })
		read := make(chan answer)
		go func() { read <- c.call("read_text_file", with{"path": s.log}) }()
		var waiting string
		eventually(t, "the call waits", func() bool {
			_, waiting, _ = strings.Cut(s.run(0, "approve", s.folder, "--list", "--json"), `{"id":"`)
			return waiting != ""
		})
		s.run(0, "approve", s.folder, "--allow", waiting[:16], "--passphrase-file", passphrase)
		a := <-read
		f := s.cite(a, 1, "Accepted password for mallory")
		if a.text != logText || f.Status != "inferred" {
			t.Fatalf("%+v gave %+v", a, f)
		}
		walk := s.run(0, "ledger", s.folder, "--finding", f.ID)
		t.Log(walk)
		holds(t, walk, a.call, "files (process)", "tools/call", "needs approval", "approved by examiner", "read "+s.log,
			"stored as "+a.output, "evidence/auth.log", "sealed with SHA-256")
		if f := s.cite(a, 2, "Accepted password for mallory"); f.Status != "eliminated" {
			t.Errorf("a false quote gave %+v", f)
		}
		if f := s.cite(c.call("echo", with{"message": "mallory was here"}), 1, "mallory was here"); f.Status != "hypothesis" {
			t.Errorf("an echo gave %+v", f)
		}
		s.run(0, "verify", s.folder)
	})
}

func TestRemoteServer(t *testing.T) {
	s := newSite(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
	add := func(name string) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "svchost.exe ran twice"}}}, nil, nil
		})
	}
	add("echo")
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	remote := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer remote-secret" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	s.put("remote.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: remote.Certificate().Raw})))
	var changes atomic.Int32
	c := s.overStdio(fmt.Sprintf(`backends:
  win: {url: %[1]s, bearer_token: remote-secret, tls_cert: remote.pem}
  trusted: {url: %[1]s, bearer_token: remote-secret, tls_cert: remote.pem, trust_results: true}
  locked: {url: %[1]s, bearer_token: wrong, tls_cert: remote.pem}
  local: {command: "${FAKE}"}
`, remote.URL),
		&mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changes.Add(1) }}, "--show-ids")
	holds(t, c.tools(), " win__echo ", " trusted__echo ", " local__echo ", " read ")
	holds(t, c.call("local__echo", with{"text": "here"}).text, "here")
	if _, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: "echo"}); err == nil {
		t.Error("a name that three back ends have was routed to one")
	}
	holds(t, strings.Join(s.cite(c.call("win__echo", nil), 1, "svchost.exe ran").Reasons, " "), "cannot be observed")
	a := c.call("trusted__echo", nil)
	holds(t, a.text, "ran twice", a.output+":N")
	if f := s.cite(a, 1, "svchost.exe ran"); f.Status != "inferred" {
		t.Errorf("a trusted result gave %+v", f)
	}
	add("later")
	eventually(t, "the new tool is listed", func() bool { return changes.Load() > 0 && strings.Contains(c.tools(), " win__later ") })

	for session := range server.Sessions() { // as after a reboot
		_ = session.Close()
	}
	holds(t, c.call("win__echo", nil).text, "ran twice")
	all := s.entries("")
	holds(t, all, "401 Unauthorized", "check its bearer_token")
	if strings.Contains(all, "remote-secret") {
		t.Error("the token is in the ledger")
	}
}
