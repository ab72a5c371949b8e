package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	api "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/enforcer"
)

// Label marks the proxy's containers, with the back end's name.
const Label = "daubert.proxy"

const hostNetwork, noNetwork = "host", "none"

// Spec is what to run.
type Spec struct {
	*config.Backend
	Engine string
	// Shown is every path that it sees, and Dir its working folder unless the image has one.
	Shown          []config.Mount
	Dir            string
	Env            []string
	Stdout, Stderr io.Writer
	// Observe gets the enforcer's events.
	Observe func(enforcer.Event)
	// Confined is called once the policy holds. The server starts only if it returns nil.
	Confined func(*Container) error
}

// Container is a running back end.
type Container struct {
	ID      string `json:"id"`
	ImageID string `json:"image_id"`
	Network string `json:"network"`
	// Cgroup is empty without a network, which needs no enforcer.
	Cgroup string   `json:"cgroup,omitempty"`
	Egress []string `json:"egress,omitempty"`

	spec   Spec
	engine *client.Client
	group  *enforcer.Group
	rules  []enforcer.Rule
	stream *client.HijackedResponse
	ended  chan struct{}
	stop   sync.Once
}

// Start gives a container whose server has been released. After an error nothing is left running.
func Start(ctx context.Context, spec Spec) (*Container, error) {
	engine, err := connect(spec.Engine)
	if err != nil {
		return nil, err
	}
	c := &Container{spec: spec, engine: engine, Network: noNetwork, ended: make(chan struct{})}
	if spec.Port != 0 || len(spec.Egress) > 0 {
		c.Network = "bridge"
	}
	c.Network = cmp.Or(spec.Network, c.Network)
	for _, step := range []func(context.Context) error{c.prepareNetwork, c.create, c.startHolder, c.enforce} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err == nil {
		err = spec.Confined(c)
	}
	if err == nil {
		_, err = c.Write([]byte{'\n'})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Container) prepareNetwork(ctx context.Context) error {
	switch {
	case c.Network == noNetwork && c.spec.Port != 0:
		return errors.New("a server with a port needs a network")
	case c.Network == noNetwork:
		return nil
	case c.Network == hostNetwork && c.spec.Port != 0:
		if err := portIsFree(c.spec.Port); err != nil {
			return err
		}
	}
	about, err := c.engine.Info(ctx, client.InfoOptions{})
	if err != nil {
		return err
	}
	if c.group, err = enforcer.NewGroup(about.Info.CgroupDriver == "systemd"); err != nil {
		return fmt.Errorf("it needs a network, and is refused: %w; see `daubert doctor`", err)
	}
	c.Cgroup = c.group.Name
	if about.Info.CgroupDriver != "systemd" {
		c.Cgroup = "/" + c.Cgroup
	}
	return nil
}

func (c *Container) create(ctx context.Context) error {
	image, err := c.engine.ImageInspect(ctx, c.spec.Image)
	if err != nil {
		return fmt.Errorf("the image %s must be present, since the proxy pulls none: %w", c.spec.Image, err)
	}
	c.ImageID = image.ID
	argv, dir := []string(c.spec.Command), c.spec.Dir
	if baked := image.Config; baked != nil {
		dir = cmp.Or(baked.WorkingDir, dir)
		if len(argv) == 0 {
			argv = slices.Concat(baked.Entrypoint, baked.Cmd)
		}
	}
	if len(argv) == 0 {
		return fmt.Errorf("the image %s names no program; give a command", c.spec.Image)
	}
	mounts, entry, err := holder()
	if err != nil {
		return err
	}
	host := &api.HostConfig{
		NetworkMode: api.NetworkMode(c.Network), CapDrop: []string{"ALL"}, SecurityOpt: []string{"no-new-privileges"},
		AutoRemove: true, ReadonlyRootfs: true, Tmpfs: map[string]string{"/tmp": "rw,nosuid,nodev,mode=1777"},
		LogConfig: api.LogConfig{Type: "none"}, // results would be copied to the engine's log
		Resources: api.Resources{CgroupParent: c.Cgroup},
	}
	if c.rules, host.ExtraHosts, err = resolve(ctx, c.spec.Egress); err != nil {
		return err
	}
	for _, m := range append(mounts, c.spec.Shown...) {
		// Before Docker 25, a file system that is mounted below a read-only mount would stay writable.
		host.Mounts = append(host.Mounts, mount.Mount{
			Type: mount.TypeBind, Source: m.Source, Target: m.Target, ReadOnly: !m.Writable,
			BindOptions: &mount.BindOptions{NonRecursive: true},
		})
	}
	// Cancelling here could leave a container whose id we never learn.
	created, err := c.engine.ContainerCreate(context.WithoutCancel(ctx), client.ContainerCreateOptions{HostConfig: host, Config: &api.Config{
		Image: image.ID, Entrypoint: entry, Cmd: argv, Env: c.spec.Env, User: c.spec.User,
		WorkingDir: dir, Labels: map[string]string{Label: c.spec.Name},
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		Healthcheck: &api.HealthConfig{Test: []string{"NONE"}}, // it is the image's code too
	}})
	c.ID = created.ID
	return err
}

func (c *Container) startHolder(ctx context.Context) error {
	attached, err := c.engine.ContainerAttach(ctx, c.ID, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	c.stream = &attached.HijackedResponse
	go func() {
		defer close(c.ended)
		_, _ = stdcopy.StdCopy(c.spec.Stdout, c.spec.Stderr, c.stream.Reader) // however it ends, the container is done
	}()
	_, err = c.engine.ContainerStart(ctx, c.ID, client.ContainerStartOptions{})
	return err
}

// enforce freezes the container, in which only the holder has run, attaches the programs, and resumes it.
func (c *Container) enforce(ctx context.Context) error {
	if c.group == nil {
		return nil
	}
	if _, err := c.engine.ContainerPause(ctx, c.ID, client.ContainerPauseOptions{}); err != nil {
		return fmt.Errorf("freezing it: %w", err)
	}
	inspected, err := c.engine.ContainerInspect(ctx, c.ID, client.ContainerInspectOptions{})
	if err != nil {
		return err
	}
	if err := c.group.Holds(cmp.Or(inspected.Container.State, &api.State{}).Pid); err != nil {
		return fmt.Errorf("the engine put it where the enforcer cannot hold it: %w", err)
	}
	if err := c.group.Enforce(c.rules, c.spec.Observe); err != nil {
		return err
	}
	for _, rule := range c.rules {
		c.Egress = append(c.Egress, strings.Replace(fmt.Sprintf("%s %v port %d", rule.Protocol, rule.To, rule.Port), "port 0", "any port", 1))
	}
	_, err = c.engine.ContainerUnpause(ctx, c.ID, client.ContainerUnpauseOptions{})
	return err
}

// Write writes to the server's stdin.
func (c *Container) Write(p []byte) (int, error) { return c.stream.Conn.Write(p) }

// Ended is closed once the container's output has ended.
func (c *Container) Ended() <-chan struct{} { return c.ended }

// Drain returns once the enforcer has delivered every event so far.
func (c *Container) Drain() {
	if c.group != nil {
		c.group.Drain()
	}
}

// Close removes the container. If the engine cannot, the holder still ends it when its stdin closes.
func (c *Container) Close() {
	c.stop.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		if c.stream != nil {
			c.stream.Close()
		}
		for c.ID != "" && ctx.Err() == nil {
			// A removal that the engine has begun by itself is a conflict until it is done.
			_, err := c.engine.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
			if err == nil || errdefs.IsNotFound(err) || client.IsErrConnectionFailed(err) {
				break
			}
			time.Sleep(100 * time.Millisecond)
		}
		if c.group != nil {
			c.group.Close()
		}
		_ = c.engine.Close()
	})
}
