package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/backend"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/container"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

func (m *member) dial(ctx context.Context, conn *backend.Conn) (backend.Link, error) {
	call := m.beginRun()
	started := func(entry BackendStarted) error {
		entry.Backend, entry.Kind, entry.TrustResults = m.Name, m.Kind, m.TrustResults
		entry.Command, entry.Image = m.Command, m.Image
		return m.p.journal.log(TypeBackendStarted, call, entry)
	}
	switch m.Kind {
	case config.Process:
		return m.dialProcess(ctx, conn, started)
	case config.Container:
		return m.dialContainer(ctx, conn, started)
	}
	return m.dialRemote(conn, started)
}

func (m *member) environment() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		env = append(env, name+"="+m.Env[name])
	}
	return env
}

func (m *member) dialProcess(ctx context.Context, conn *backend.Conn, started func(BackendStarted) error) (backend.Link, error) {
	stderr := &backend.Tail{}
	spec := sandbox.Spec{
		Argv: m.Command, Env: m.environment(), Dir: m.judge.Scope.Work, ReadOnly: guard.ProgramPaths(m.Command[0]),
		Limits: sandbox.Limits{Memory: guard.DefaultLimits.Memory}, Stderr: stderr, Observe: m.observeFile,
		Confined: func(layers sandbox.Layers) error {
			m.amend(func(r *run) { r.layers = layers })
			return started(BackendStarted{Layers: &layers, Mounts: m.Mounts})
		},
	}
	for _, mount := range m.Mounts {
		if mount.Writable {
			spec.Writable = append(spec.Writable, mount.Source)
		} else {
			spec.ReadOnly = append(spec.ReadOnly, mount.Source)
		}
	}
	spec.Hidden = []string{m.p.Config.File}
	process, err := sandbox.Start(ctx, m.p.watch.Confine(spec))
	if err != nil {
		return nil, err
	}
	return backend.OverPipes(conn, backend.Program{Stdin: process.Stdin, Stdout: process.Stdout, Ended: sync.OnceValue(func() error {
		// Its own exit code, and its last words, are only a moment behind the end of its output.
		late := time.AfterFunc(time.Second, func() { _ = process.Close() })
		defer late.Stop()
		ended := process.Wait()
		_ = process.Close()
		if errors.Is(ended.Stopped, sandbox.ErrLimit) {
			return ended.Stopped
		}
		return stderr.Explain(fmt.Sprintf("it exited with code %d", ended.ExitCode))
	})}), nil
}

func (m *member) dialContainer(ctx context.Context, conn *backend.Conn, started func(BackendStarted) error) (backend.Link, error) {
	view, stderr := m.p.watch.Confine(sandbox.Spec{}), &backend.Tail{}
	shown := slices.Clone(m.Mounts)
	for i, path := range slices.Concat(view.Writable, view.Evidence) {
		shown = slices.DeleteFunc(shown, func(mount config.Mount) bool { return mount.Target == path })
		shown = append(shown, config.Mount{Source: path, Target: path, Writable: i < len(view.Writable)})
		if i >= len(view.Writable) && slices.ContainsFunc(view.Hidden, func(hidden string) bool { return holds(path, hidden) }) {
			return nil, fmt.Errorf("the evidence in %s holds the case or the keys, which a container must not see", path)
		}
	}
	spec := container.Spec{
		Backend: m.Backend, Engine: m.p.Config.Engine, Shown: shown, Dir: m.judge.Scope.Work,
		Env: m.environment(), Stdout: stderr, Stderr: stderr, Observe: m.observeEgress,
		Confined: func(c *container.Container) error { return started(BackendStarted{Container: c, Mounts: shown}) },
	}
	output, stdout := io.Pipe()
	context.AfterFunc(ctx, func() { _ = output.Close() })
	if m.Port == 0 {
		spec.Stdout = stdout
	}
	c, err := container.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	m.amend(func(r *run) { r.drain = c.Drain })
	ended := func() error {
		c.Close()
		return stderr.Explain("its container ended")
	}
	go func() {
		<-c.Ended()
		_ = stdout.Close()
		if m.Port != 0 {
			conn.Fail(stderr.Explain("its container ended"))
		}
	}()
	if m.Port == 0 {
		return backend.OverPipes(conn, backend.Program{Stdin: c, Stdout: output, Ended: ended}), nil
	}
	address, err := c.Listening(ctx)
	if err != nil {
		c.Close()
		return nil, err
	}
	return backend.OverHTTP(conn, backend.Endpoint{URL: "http://" + address + m.Path, Stop: c.Close}), nil
}

func (m *member) dialRemote(conn *backend.Conn, started func(BackendStarted) error) (backend.Link, error) {
	e := backend.Endpoint{URL: m.URL, Headers: map[string]string{}}
	maps.Copy(e.Headers, m.Headers)
	if m.Token != "" {
		maps.DeleteFunc(e.Headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
		e.Headers["Authorization"] = "Bearer " + m.Token
	}
	if m.Cert != "" {
		certificates, err := os.ReadFile(m.Cert)
		e.TLS = (&tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12})
		if !e.TLS.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, cmp.Or(err, fmt.Errorf("%s holds no PEM certificate", m.Cert))
		}
	}
	// No code of ours starts here, so a server that stays out of reach is not ledgered again at each try.
	m.amend(func(r *run) { r.reached = func() error { return started(BackendStarted{Address: m.Address()}) } })
	return backend.OverHTTP(conn, e), nil
}

// holds reports whether path is folder or lies in it, once links are followed.
func holds(folder, path string) bool {
	folder, noFolder := filepath.EvalSymlinks(folder)
	path, noPath := filepath.EvalSymlinks(path)
	return noFolder == nil && noPath == nil && fspath.Within(path, folder)
}

// checkMounts refuses a configuration that would undo the confinement.
func (m *member) checkMounts() error {
	view, scope := m.p.watch.Confine(sandbox.Spec{}), m.judge.Scope
	private := slices.Concat(view.Hidden, []string{m.p.Config.File, strings.TrimPrefix(m.p.Config.Engine, "unix://")})
	for _, mount := range m.Mounts {
		if _, err := os.Stat(mount.Source); err != nil {
			return err
		}
		overlaps := func(path string) bool { return holds(path, mount.Source) || holds(mount.Source, path) }
		inside := func(path string) bool { return holds(mount.Source, path) }
		switch {
		case holds(scope.Work, mount.Source) && !holds(mount.Source, scope.Work):
			return fmt.Errorf("%s lies in work/, where it could be swapped for a link; work/ is shown whole anyway", mount.Source)
		case holds(scope.Work, mount.Source):
		case mount.Writable && slices.ContainsFunc(scope.Evidence, overlaps):
			return fmt.Errorf("%s would let it change evidence; list it under read", mount.Source)
		case mount.Writable && slices.ContainsFunc(slices.Concat(view.Hidden, scope.Protected), overlaps):
			return fmt.Errorf("%s would let it change the case, the keys or the configuration; it can write in %s", mount.Source, scope.Work)
			// The sandbox cuts these out of a folder that holds them. A container cannot.
		case m.Kind == config.Container && slices.ContainsFunc(private, inside),
			slices.ContainsFunc(view.Hidden, func(hidden string) bool { return holds(hidden, mount.Source) }):
			return fmt.Errorf("%s would show it the case, the keys, the configuration or the engine; name a narrower path", mount.Source)
		}
	}
	return nil
}
