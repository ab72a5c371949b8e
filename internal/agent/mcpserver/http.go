package mcpserver

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TokenVariable names the environment variable that sets the bearer token.
const TokenVariable = "DAUBERT_MCP_TOKEN"

const shortestToken = 16

// ErrNeedsTLS means that an address can be reached from other machines, and no certificate was given.
var ErrNeedsTLS = errors.New("an address that is not loopback needs TLS")

// HTTPOptions says where and to whom Streamable HTTP is served.
type HTTPOptions struct {
	// Address is HOST:PORT. Without a host it is 127.0.0.1, and port 0 is any free one.
	Address string
	// Token is the bearer token. If it is empty, one is made.
	Token             string
	CertFile, KeyFile string
	// Origins lists the web origins that may call. Clients that are no browser send none.
	Origins []string
}

// Endpoint is an open port.
type Endpoint struct {
	URL, Token string

	listener net.Listener
	origins  []string
}

// Listen checks the options and opens the port.
func Listen(o HTTPOptions) (*Endpoint, error) {
	address, loopback, err := parseAddress(o.Address)
	if err != nil {
		return nil, err
	}
	var secure *tls.Config
	e := &Endpoint{Token: strings.TrimSpace(o.Token), origins: o.Origins}
	switch {
	case e.Token != "" && len(e.Token) < shortestToken:
		return nil, fmt.Errorf("%s must have at least %d characters", TokenVariable, shortestToken)
	case o.CertFile != "" || o.KeyFile != "":
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("reading the TLS certificate and key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	case !loopback:
		return nil, fmt.Errorf("%s: %w", address, ErrNeedsTLS)
	}
	if e.Token == "" {
		e.Token = rand.Text()
	}
	if e.listener, err = net.Listen("tcp", address); err != nil {
		return nil, err
	}
	e.URL = "http://" + e.listener.Addr().String() + "/mcp"
	if secure != nil {
		e.listener = tls.NewListener(e.listener, secure)
		e.URL = "https" + strings.TrimPrefix(e.URL, "http")
	}
	return e, nil
}

// parseAddress takes no name but localhost for loopback, since a name can come to mean another address.
func parseAddress(text string) (address string, loopback bool, err error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if _, badPort := netip.ParseAddrPort("0.0.0.0:" + port); err != nil || badPort != nil {
		return "", false, fmt.Errorf("%q is not a port or an address such as 127.0.0.1:8765", strings.TrimPrefix(text, ":"))
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	ip, _ := netip.ParseAddr(host)
	return net.JoinHostPort(host, port), ip.IsLoopback(), nil
}

// Serve answers until ctx ends, and then waits for the calls that are running to be cancelled.
// It keeps no protocol sessions: all who hold the token share the server's one.
func (e *Endpoint) Serve(ctx context.Context, server *mcp.Server) error {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxMessage, PropagateRequestCancellation: true,
	})
	return e.ServeHandler(ctx, handler)
}

// ServeHandler is Serve for a handler of the caller's own, behind the same token and Origin checks.
func (e *Endpoint) ServeHandler(ctx context.Context, handler http.Handler) error {
	web := &http.Server{
		Handler: e.admit(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(e.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}

func (e *Endpoint) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		isOrigin := func(own string) bool { return strings.EqualFold(strings.TrimSuffix(own, "/"), origin) }
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case origin != "" && !slices.ContainsFunc(e.origins, isOrigin):
			refuse(w, http.StatusForbidden, "requests from this Origin are not allowed; the examiner can allow one with --allow-origin")
		case !strings.EqualFold(scheme, "Bearer"):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the bearer token is missing; send the header Authorization: Bearer TOKEN")
		case subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(e.Token)) != 1:
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			refuse(w, http.StatusUnauthorized, "the bearer token is wrong; the server makes a new one at each start unless "+TokenVariable+" is set")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// refuse answers in JSON-RPC, so that a client can show the reason.
func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":%q}}`+"\n", reason)
}
