package container

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/moby/moby/client"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/enforcer"
)

// resolve looks names up once, outside the container, and gives them as lines for its hosts file. So it needs no DNS.
func resolve(ctx context.Context, allowed []config.Rule) (rules []enforcer.Rule, hosts []string, err error) {
	for _, rule := range allowed {
		if to, err := netip.ParsePrefix(rule.Host); err == nil {
			rules = append(rules, enforcer.Rule{Protocol: rule.Protocol, To: to, Port: rule.Port})
			continue
		}
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", rule.Host)
		if err != nil {
			return nil, nil, fmt.Errorf("allow: %w", err)
		}
		for _, address := range addresses {
			address = address.Unmap().WithZone("")
			rules = append(rules, enforcer.Rule{Protocol: rule.Protocol, To: netip.PrefixFrom(address, address.BitLen()), Port: rule.Port})
			if _, isName := netip.ParseAddr(rule.Host); isName != nil {
				hosts = append(hosts, rule.Host+":"+address.String())
			}
		}
	}
	return rules, hosts, nil
}

// Listening waits until the server takes connections at its port, and gives that address.
func (c *Container) Listening(ctx context.Context) (string, error) {
	host, err := c.address(ctx)
	if err != nil {
		return "", err
	}
	address := netip.AddrPortFrom(host, uint16(c.spec.Port)).String()
	for {
		probe, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
		if err == nil {
			return address, probe.Close()
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (c *Container) address(ctx context.Context) (netip.Addr, error) {
	if c.Network == hostNetwork {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), nil
	}
	inspected, err := c.engine.ContainerInspect(ctx, c.ID, client.ContainerInspectOptions{})
	if err != nil {
		return netip.Addr{}, err
	}
	if settings := inspected.Container.NetworkSettings; settings != nil {
		for _, endpoint := range settings.Networks {
			if endpoint != nil && endpoint.IPAddress.IsValid() {
				return endpoint.IPAddress, nil
			}
		}
	}
	return netip.Addr{}, errors.New("the engine gave the container no address")
}

// portIsFree keeps another program's server from being taken for the container's, when both share the host's network.
func portIsFree(port config.Number) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("its port is taken: %w", err)
	}
	return listener.Close()
}
