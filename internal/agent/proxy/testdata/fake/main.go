// Command fake is an MCP server that misbehaves on request. With a port as its argument it serves HTTP.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments json.RawMessage
		Meta      struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
}

var grown, cancelled, running atomic.Int32

func main() {
	if len(os.Args) > 1 {
		panic(http.ListenAndServe(":"+os.Args[1], http.HandlerFunc(serveHTTP)))
	}
	if os.Getenv("QUIET") == "" {
		fmt.Println("a banner, as many servers print")
	}
	var writing sync.Mutex
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 1<<26); lines.Scan(); {
		go handle([]byte(lines.Text()), func(line string) {
			writing.Lock()
			defer writing.Unlock()
			fmt.Println(line)
		})
	}
	time.Sleep(time.Hour) // it does not take the hint
}

func serveHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/event-stream")
	handle(body, func(line string) { fmt.Fprintf(w, "data: %s\r\n\r\n", line) })
}

func handle(line []byte, send func(string)) {
	var r request
	_ = json.Unmarshal(line, &r)
	result := "{}"
	switch r.Method {
	case "initialize":
		result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`
	case "server/discover":
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown"}}`, r.ID))
		return
	case "notifications/cancelled":
		cancelled.Add(1)
	case "tools/list":
		var tools []string
		names := "echo exact read write dial die hang garbage big grow cancelled overlap run_command " +
			strings.Repeat("grown ", int(grown.Load()))
		for name := range strings.FieldsSeq(names) {
			tools = append(tools, fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"}}`, name))
		}
		result = `{"tools":[` + strings.Join(tools, ",") + `]}`
	case "tools/call":
		text, _ := json.Marshal(call(r, send))
		result = `{"content":[{"type":"text","text":` + string(text) + `}]}`
		if r.Params.Name == "exact" {
			result = `{"content":[],"z":1.10,"structuredContent":` + string(r.Params.Arguments) + `,"_meta":{"own":1e400}}`
		}
	}
	if r.ID != nil {
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, r.ID, result))
	}
}

func call(r request, send func(string)) string {
	var a struct{ Text, Path, Network, Address string }
	_ = json.Unmarshal(r.Params.Arguments, &a)
	if token := r.Params.Meta.ProgressToken; token != nil {
		send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":1,"message":%q}}`,
			token, a.Text))
	}
	switch r.Params.Name {
	case "read":
		content, err := os.ReadFile(a.Path)
		return string(content) + outcome(err, "")
	case "write":
		return outcome(os.WriteFile(a.Path, []byte(a.Text), 0o644), "written")
	case "dial":
		return outcome(dial(a.Network, a.Address), "reached")
	case "die":
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(7)
	case "garbage":
		send("\x1b[31mTraceback")
		fallthrough
	case "hang":
		time.Sleep(time.Hour)
	case "big":
		return strings.Repeat(strings.Repeat("x", 999)+"\n", 10_500)
	case "grow":
		grown.Store(1)
		send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "cancelled":
		return fmt.Sprint(cancelled.Load())
	case "overlap":
		defer running.Add(-1)
		defer time.Sleep(30 * time.Millisecond)
		return fmt.Sprint(running.Add(1))
	case "run_command":
		return "it would have run"
	}
	return a.Text
}

func outcome(err error, success string) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	return success
}

// dial takes "sendto" for a datagram from a socket that was never connected.
func dial(network, address string) error {
	if family, unconnected := strings.CutPrefix(network, "sendto"); unconnected {
		to, _ := net.ResolveUDPAddr("udp"+family, address)
		socket, err := net.ListenUDP("udp"+family, nil)
		if err != nil {
			return err
		}
		defer socket.Close()
		_, err = socket.WriteTo([]byte("hello"), to)
		return err
	}
	conn, err := net.DialTimeout(network, address, 5*time.Second)
	if err != nil {
		return err
	}
	return conn.Close()
}
