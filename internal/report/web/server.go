package web

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// Server shows one case or report to a browser on the same machine.
type Server struct {
	listener net.Listener
	http     *http.Server
	token    string
	// hosts lists the Host headers under which it answers. Any other means that a foreign name was pointed at it.
	hosts []string
}

// Listen binds to a port of the loopback address; 0 takes any that is free.
func Listen(port int, routes http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text()}
	suffix := ":" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if port == 80 {
		suffix = "" // a browser leaves it out
	}
	s.hosts = []string{"127.0.0.1" + suffix, "localhost" + suffix}
	s.http = &http.Server{Handler: s.guard(routes), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	return s, nil
}

// URL is the address to open. It holds the token.
func (s *Server) URL() string { return "http://" + s.hosts[0] + "/?token=" + s.token }

// Serve answers until Close is called.
func (s *Server) Serve() error {
	if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close stops the server.
func (s *Server) Close() error { return s.http.Close() }

// guard takes the token from the address or a header, never from a cookie, which a browser would also send to other local ports.
func (s *Server) guard(routes http.Handler) http.Handler {
	headers := map[string]string{
		"Content-Security-Policy": servedPolicy(false), "X-Content-Type-Options": "nosniff",
		"Referrer-Policy": "no-referrer",
		"Cache-Control":   "no-store", "Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if r.URL.Path == "/" && token == "" {
			token = r.URL.Query().Get("token")
		}
		switch origin := r.Header.Get("Origin"); {
		case !slices.Contains(s.hosts, r.Host):
			http.Error(w, "this server answers only as "+s.hosts[0], http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "this server takes no requests from other pages", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "the token is missing or wrong; open the whole address that `daubert serve` printed", http.StatusUnauthorized)
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

func servedPolicy(live bool) string { return policy(live) + "; frame-ancestors 'none'" }

// refusal is an error in the request, and not in the case.
type refusal struct{ error }

func fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if errors.As(err, new(refusal)) {
		status = http.StatusBadRequest
	} else if errors.Is(err, examiner.ErrLocked) {
		status = http.StatusForbidden
	}
	http.Error(w, err.Error(), status)
}

// answer turns a function into a route that answers in JSON.
func answer(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the browser has gone
	}
}

const maxRequest = 1 << 20

func decode(r *http.Request, into any) error {
	if err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequest)).Decode(into); err != nil {
		return refusal{fmt.Errorf("the request must be a JSON object of up to 1 MiB: %w", err)}
	}
	return nil
}

func writePage(w http.ResponseWriter, page []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page) // fails only if the browser has gone
}

// Routes shows an exported report. With no case behind it, there is nothing to search or sign.
func (r *Report) Routes() (http.Handler, error) {
	v := newView(r.Contents)
	v.Exported = true
	page, err := r.render(v)
	if err != nil {
		return nil, err
	}
	whole := withHead(page, r.Head.Head)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { writePage(w, whole) })
	return routes, nil
}

// withHead escapes the head, since that of an exported report is whatever the file says.
func withHead(page casefile.Page, head string) []byte {
	return page.WithHead(html.EscapeString(head))
}
