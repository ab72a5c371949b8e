package mcpserver

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// journalWith writes a change journal whose one record has this number as both its time and its USN.
func journalWith(t *testing.T, filetime uint64) string {
	le, entry := binary.LittleEndian, make([]byte, 4096)
	le.PutUint32(entry, 72)
	le.PutUint16(entry[4:], 2)
	le.PutUint64(entry[8:], 1<<48|40)
	le.PutUint64(entry[16:], 5<<48|5)
	le.PutUint64(entry[24:], filetime)
	le.PutUint64(entry[32:], filetime)
	le.PutUint32(entry[40:], 0x100)
	le.PutUint16(entry[56:], uint16(copy(entry[60:], wintype.EncodeUTF16("a.txt"))))
	le.PutUint16(entry[58:], 60)
	path := filepath.Join(t.TempDir(), "$J")
	if err := os.WriteFile(path, entry, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheOfficialClientOnBothTransports(t *testing.T) {
	python, host, program := corpus.PythonWith(t, "mcp", "httpx2"), corpus.Path(t, "cases", "aptsim-win10"), corpus.Binary(t)
	t.Setenv("DAUBERT_HOME", t.TempDir())
	t.Setenv(TokenVariable, "")
	folder := filepath.Join(t.TempDir(), "case")
	corpus.Run(t, "", nil, 0, program, "triage", host, journalWith(t, 133908455300649391), "--case", folder)

	server := exec.CommandContext(t.Context(), program, "mcp", folder, "--http", "0")
	output, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	var printed []string
	for lines := bufio.NewScanner(output); len(printed) < 2 && lines.Scan(); {
		printed = append(printed, lines.Text())
	}
	if len(printed) < 2 || !strings.HasPrefix(printed[0], "http://127.0.0.1:") {
		t.Fatalf("the server printed %q", printed)
	}
	// legacy is the protocol with a handshake, and auto takes the one without.
	for _, mode := range []string{"legacy", "auto"} {
		corpus.Run(t, "", nil, 0, python, "testdata/client.py", mode, program, folder)
		corpus.Run(t, "", nil, 0, python, "testdata/client.py", mode, printed[0], printed[1])
	}
	if err := errors.Join(server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
		t.Error(err)
	}

	entries := map[string]int{}
	_, err = ledger.Read(folder, func(e ledger.Entry) error {
		entries[e.Type]++
		if strings.Contains(string(e.Data), printed[1]) {
			t.Error("the token is in the ledger")
		}
		return nil
	})
	if err != nil || entries[tool.TypeCalled] < 60 || entries[tool.TypeCalled] != entries[tool.TypeReturned] {
		t.Errorf("the ledger has %v, %v", entries, err)
	}
	corpus.Run(t, "", nil, 0, program, "verify", folder)
	if _, message := corpus.Run(t, "", nil, 2, program, "mcp", folder, "--http", "0.0.0.0:0"); !strings.Contains(message, "needs TLS") {
		t.Error(message)
	}
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for text, want := range map[string]string{
		"8765": "127.0.0.1:8765", " :0": "127.0.0.1:0", "LocalHost:1": "127.0.0.1:1", "[::1]:2": "[::1]:2",
	} {
		if address, loopback, err := parseAddress(text); address != want || !loopback || err != nil {
			t.Errorf("%q gave %s, %v, %v", text, address, loopback, err)
		}
	}
	for _, address := range []string{"0.0.0.0:0", "[::]:0", "192.0.2.1:0", "localhost.example.invalid:0"} {
		if _, err := Listen(HTTPOptions{Address: address}); !errors.Is(err, ErrNeedsTLS) {
			t.Errorf("%s: %v", address, err)
		}
	}
	for cause, o := range map[string]HTTPOptions{
		"not a port": {Address: "70000"}, "or an address": {Address: "http://127.0.0.1:1"},
		"at least 16": {Address: "0", Token: "short"}, "TLS certificate": {Address: "0", CertFile: "none", KeyFile: "none"},
	} {
		if _, err := Listen(o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

// certificate writes the standard library's test certificate, and gives a client that trusts it.
func certificate(t *testing.T) (path string, client *http.Client) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path = filepath.Join(t.TempDir(), "both.pem")
	if err := errors.Join(err, os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	return path, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
}

func TestRequestsNeedTheTokenAndAKnownOrigin(t *testing.T) {
	const token = "a-token-of-the-examiner's"
	path, client := certificate(t)
	endpoint, err := Listen(HTTPOptions{
		Address: "0", Token: token + "\n", CertFile: path, KeyFile: path, Origins: []string{"https://console.invalid/"},
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- endpoint.Serve(ctx, mcp.NewServer(&mcp.Implementation{Name: "empty"}, nil)) }()
	for _, c := range []struct {
		authorization, origin string
		status                int
		text                  string
	}{
		{"Bearer " + token, "", 200, `"result"`},
		{"bearer " + token, "https://console.invalid", 200, `"result"`},
		{"", "", 401, "token is missing"},
		{"Bearer " + token + "x", "", 401, "token is wrong"},
		{"Bearer " + token, "https://elsewhere.invalid", 403, "--allow-origin"},
		{"Bearer " + token, "null", 403, "--allow-origin"},
	} {
		request, _ := http.NewRequest(http.MethodPost, endpoint.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		request.Header = http.Header{
			"Content-Type": {"application/json"},
			"Accept":       {"application/json, text/event-stream"}, "Authorization": {c.authorization},
			"Origin": {c.origin},
		}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(body), c.text) || response.TLS == nil {
			t.Errorf("%+v: %s %s", c, response.Status, body)
		}
	}
	stop()
	if err := <-ended; err != nil || len(Instructions) > 2000 {
		t.Errorf("%v, or the instructions would be cut", err)
	}
}
