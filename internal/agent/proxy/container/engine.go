// Package container runs a back end through the Docker API, so that none of its code runs before its policy holds.
package container

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/moby/moby/client"
)

// ErrNoEngine means that no socket was named. There is no default, since an engine's socket is as good as root.
var ErrNoEngine = errors.New("no container engine is named")

// connect takes a path or a unix:// address. An engine elsewhere would see neither our files nor our cgroups.
func connect(socket string) (*client.Client, error) {
	path := strings.TrimPrefix(socket, "unix://")
	if path == "" {
		return nil, fmt.Errorf("%w; give --engine SOCKET, such as /var/run/docker.sock or /run/podman/podman.sock", ErrNoEngine)
	} else if strings.Contains(path, "://") {
		return nil, fmt.Errorf("the engine must be a unix socket of this machine, and %s is not", socket)
	}
	return client.New(client.WithHost("unix://" + path))
}

// Describe names the engine at a socket.
func Describe(ctx context.Context, socket string) (string, error) {
	engine, err := connect(socket)
	if err != nil {
		return "", err
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version, err := engine.ServerVersion(ctx, client.ServerVersionOptions{})
	name := "the engine"
	if len(version.Components) > 0 {
		name = version.Components[0].Name
	}
	return fmt.Sprintf("%s %s, API %s", name, version.Version, version.APIVersion), err
}
