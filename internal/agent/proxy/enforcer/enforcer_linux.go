package enforcer

import (
	"bytes"
	_ "embed" // the programs
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"sync"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"
)

//go:embed egress.o
var programs []byte

// These mirror egress.c.
type (
	destination struct {
		Protocol uint16
		Port     [2]byte
		Address  [16]byte
	}
	ruleKey struct {
		PrefixBits uint32
		To         destination
	}
	rawEvent struct {
		To      destination
		Verdict uint32
	}
)

var protocols = map[string]uint16{"tcp": unix.IPPROTO_TCP, "udp": unix.IPPROTO_UDP}

func (r Rule) key() ruleKey {
	const protocolAndPort, mappedPrefix = 32, 96
	key := ruleKey{uint32(protocolAndPort + r.To.Bits()), destination{Protocol: protocols[r.Protocol], Address: r.To.Masked().Addr().As16()}}
	if r.To.Addr().Is4() {
		key.PrefixBits += mappedPrefix
	}
	binary.BigEndian.PutUint16(key.To.Port[:], r.Port)
	return key
}

func (raw rawEvent) event() Event {
	for name, number := range protocols {
		if number == raw.To.Protocol {
			target := netip.AddrPortFrom(netip.AddrFrom16(raw.To.Address).Unmap(), binary.BigEndian.Uint16(raw.To.Port[:]))
			return Event{name, target.String(), raw.Verdict == 1}
		}
	}
	return Event{Protocol: "ip protocol " + strconv.Itoa(int(raw.To.Protocol))}
}

// Enforce refuses, for the cgroup and all below it, whatever the rules do not allow. That holds for as long as the
// cgroup exists, even if this process is killed. observe gets one event at a time.
func (g *Group) Enforce(rules []Rule, observe func(Event)) error {
	spec, err := ebpf.LoadCollectionSpecFromReader(bytes.NewReader(programs))
	if err != nil {
		return err
	}
	loaded, err := ebpf.NewCollection(spec)
	if err != nil {
		return fmt.Errorf("%w: the kernel refused its programs: %w", ErrUnavailable, err)
	}
	w := &watcher{loaded: loaded, observe: observe, drained: make(chan struct{}, 1), ended: make(chan struct{})}
	if w.ring, err = ringbuf.NewReader(loaded.Maps["events"]); err != nil {
		loaded.Close()
		return err
	}
	g.watcher = w
	go w.run()
	for _, rule := range rules {
		if err := loaded.Maps["rules"].Put(rule.key(), uint8(1)); err != nil {
			return fmt.Errorf("allowing %v: %w", rule.To, err)
		}
	}
	// A link would detach its program when this process dies, and so open the network.
	for name, program := range loaded.Programs {
		if err := link.RawAttachProgram(link.RawAttachProgramOptions{
			Target: int(g.folder.Fd()), Program: program, Attach: spec.Programs[name].AttachType, Flags: unix.BPF_F_ALLOW_MULTI,
		}); err != nil {
			return fmt.Errorf("%w: attaching %s: %w", ErrUnavailable, name, err)
		}
	}
	return nil
}

// watcher reads the ring. Its methods take nil for a group that is not enforced yet.
type watcher struct {
	loaded         *ebpf.Collection
	ring           *ringbuf.Reader
	observe        func(Event)
	draining       sync.Mutex
	drained, ended chan struct{}
}

func (w *watcher) run() {
	defer close(w.ended)
	var record ringbuf.Record
	var reported uint64
	for {
		switch err := w.ring.ReadInto(&record); {
		case errors.Is(err, ringbuf.ErrFlushed):
			if lost := reported; w.loaded.Maps["lost"].Lookup(uint32(0), &lost) == nil && lost > reported {
				reported = lost
				w.observe(Event{Protocol: Lost})
			}
			w.drained <- struct{}{}
		case err != nil:
			return
		default:
			var raw rawEvent
			if _, err := binary.Decode(record.RawSample, binary.NativeEndian, &raw); err == nil {
				w.observe(raw.event())
			}
		}
	}
}

// Drain returns once every attempt made so far has been delivered.
func (w *watcher) Drain() {
	if w == nil {
		return
	}
	w.draining.Lock()
	defer w.draining.Unlock()
	if w.ring.Flush() == nil {
		select {
		case <-w.drained:
		case <-w.ended:
		}
	}
}

func (w *watcher) stop() {
	if w == nil {
		return
	}
	w.Drain()
	w.draining.Lock()
	defer w.draining.Unlock()
	_ = w.ring.Close()
	<-w.ended
	w.loaded.Close()
}
