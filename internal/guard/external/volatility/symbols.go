package volatility

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// DefaultServer is Microsoft's symbol server.
const DefaultServer = "https://msdl.microsoft.com/download/symbols"

const (
	maxPDB       = 512 << 20 // a kernel's is about 10 MB
	fetchTimeout = 15 * time.Minute
	pdbMagic     = "Microsoft C/C++ MSF 7.00"
)

// ErrNotOnServer means that the server has no symbols for a kernel.
var ErrNotOnServer = errors.New("the server does not have them")

// File is where Volatility looks for a Windows kernel's symbols in a folder.
func (k Kernel) File(folder string) string {
	return filepath.Join(folder, "windows", k.Name, fmt.Sprintf("%s-%d.json.xz", k.GUID, k.Age))
}

// Fetch downloads a Windows kernel's PDB, and has Volatility convert it, in the sandbox, to k.File(folder).
// Nothing of the image is sent but the kernel's build id.
func Fetch(ctx context.Context, k Kernel, server, folder, program string) error {
	program, err := Find(program)
	if err != nil {
		return err
	}
	python, err := interpreterOf(program)
	if err != nil {
		return err
	}
	// Beside its place, so that a file appears there whole or not at all.
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(folder, ".fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	pdb, converted := filepath.Join(scratch, k.Name), filepath.Join(scratch, "converted.xz")
	if err := download(ctx, k, server, pdb); err != nil {
		return err
	}
	keys, err := home.Path("")
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	ended, err := sandbox.Run(ctx, sandbox.Spec{
		Argv: []string{python, "-I", "-m", "volatility3.framework.symbols.windows.pdbconv", "-f", pdb, "-p", k.Name, "-o", converted},
		Dir:  scratch, ReadOnly: guard.ProgramPaths(python), Writable: []string{scratch},
		Hidden: []string{keys}, Limits: guard.DefaultLimits, Stderr: &messages,
	}, io.Discard)
	if err = errors.Join(err, ended.Stopped); err != nil {
		return fmt.Errorf("converting the PDB: %w", err)
	} else if ended.ExitCode != 0 {
		return fmt.Errorf("the PDB could not be converted: %s", lastLine(messages.String()))
	}
	if err := os.MkdirAll(filepath.Dir(k.File(folder)), 0o755); err != nil {
		return err
	}
	return os.Rename(converted, k.File(folder))
}

// interpreterOf gives the Python that has Volatility's modules.
func interpreterOf(program string) (string, error) {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return "", err
	}
	for _, python := range []string{filepath.Join(filepath.Dir(resolved), "python3"), "/usr/bin/python3"} {
		if _, err := os.Stat(python); err == nil {
			return python, nil
		}
	}
	return "", &Failure{Cause: "there is no python3 beside " + resolved, Fix: "give --volatility the vol of a virtual environment"}
}

func download(ctx context.Context, k Kernel, server, to string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	address, err := url.JoinPath(server, k.Name, fmt.Sprintf("%s%X", k.GUID, k.Age), k.Name)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return ErrNotOnServer
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", address, response.Status)
	}
	content, err := bounded.ReadAll(response.Body, maxPDB)
	switch {
	case err != nil:
		return fmt.Errorf("reading %s: %w", address, err)
	case !bytes.HasPrefix(content, []byte(pdbMagic)):
		return fmt.Errorf("%s is not a PDB file; a proxy may have answered in the server's place", address)
	}
	return os.WriteFile(to, content, 0o644)
}
