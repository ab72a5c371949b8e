package artifact

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/firewall"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var firewallKind = &Kind{
	Name:  "firewall_log",
	About: "One line of Windows Firewall's log: a connection that it allowed, or a packet that it dropped.",
	Time:  "The line's stamp. It is local: `time_assumed` says where its zone comes from.",
	Caveat: "That a connection was allowed does not show that anything answered it. The log is off by default, may hold only what was " +
		"dropped, and is small. An `INFO-EVENTS-LOST` line counts lines that were never written.",
	Mechanism: "Windows Firewall",
	Fields: []FieldDoc{
		{"action", "`ALLOW` or `DROP`; before Vista also `OPEN`, `OPEN-INBOUND` and `CLOSE`"},
		{"protocol", "`TCP`, `UDP`, `ICMP` or a number"},
		{"source_ip", "The sender's address"},
		{"source_port", "Its port"},
		{"destination_ip", "The receiver's address"},
		{"destination_port", "Its port"},
		{"direction", "`inbound` or `outbound`"},
		{"size", "The packet's size"},
		{"tcp_flags", "Its TCP flags"},
		{"icmp_type", "Its ICMP type"},
		{"info", "For `INFO-EVENTS-LOST`, how many"},
		{"pid", "The process's id, in recent versions of Windows"},
		{"time_assumed", "What the time rests on"},
	},
	Summary: []string{"action", "protocol", "source_ip", "destination_ip", "destination_port"},
	Nature:  Log,
	Shows: []event.Mapping{{Action: event.Connection, When: has("direction"), Outcome: event.Blocked, Worked: not(fieldIs("action", "DROP")),
		Fields: bind(
			event.DestinationIP.From("destination_ip"), event.DestinationPort.From("destination_port"), event.SourceIP.From("source_ip"),
			event.SourcePort.From("source_port"), event.Transport.From("protocol"), event.Direction.From("direction"), event.PID.From("pid"),
		)}},
}

var _ = register(&Artifact{
	Name: "firewall_log", Title: "Windows Firewall log", Version: 1, Platform: Windows, Kinds: []*Kind{firewallKind},
	Recognise: func(_ string, head []byte) bool {
		_, declared := firewall.LayoutOf(textlines.Head(rotated.Head(head)))
		return declared
	},
	Promised: func(file string) bool { return strings.HasPrefix(path.Base(file), "pfirewall.log") },
	Parse:    textLogParser(firewallParse).padded,
	Reread: func(ctx context.Context, in *Input, locator string) (*record.Record, error) {
		return textLogParser(firewallParse).near(ctx, in, locator, []int64{0}, has("action"))
	},
})

var (
	firewallNumbers    = map[string]bool{"source_port": true, "destination_port": true, "size": true, "icmp_type": true, "pid": true}
	firewallDirections = map[string]string{
		"SEND": event.Outbound, "RECEIVE": event.Inbound, "OPEN": event.Outbound, "OPEN-INBOUND": event.Inbound,
	}
)

func firewallParse(ctx context.Context, in *Input, log textLog, emit Emit) error {
	head, err := textLogHead(ctx, in, HeadSize)
	if err != nil {
		return err
	}
	if textLogName(in) == "pfirewall.log" {
		log.lines = textLogEnded(in, log.lines)
	}
	layout, _ := firewall.LayoutOf(head)
	var strays strayLines
	defer strays.report(in, "the firewall's")
	lost := 0
	err = log.lines(func(line textlines.Line) error {
		if text := strings.TrimSpace(line.Text); text == "" || text[0] == '#' {
			return nil
		}
		v, clock, found := layout.Parse(line.Text)
		if !found {
			strays.add(line)
			return nil
		}
		r := record.Record{Kind: firewallKind.Name, Time: clock, Offset: line.Offset, Length: line.Length, Layers: log.Layers}
		if !layout.UTC {
			v["time_assumed"] = in.SetLocalTime(&r, clock)
		}
		if count, err := strconv.Atoi(v["info"]); err == nil && v["action"] == "INFO-EVENTS-LOST" {
			lost += count
		}
		v["source_ip"], v["source_port"], v["destination_ip"], v["destination_port"] = v["src-ip"], v["src-port"], v["dst-ip"], v["dst-port"]
		v["tcp_flags"], v["icmp_type"] = v["tcpflags"], v["icmptype"]
		if v["action"] != "CLOSE" {
			v["direction"] = firewallDirections[cmp.Or(v["path"], v["action"])]
		}
		textLogFields(&r.Fields, firewallKind.Fields, v, firewallNumbers)
		return emit(&r)
	})
	if lost > 0 {
		in.Note("the firewall says that it failed to log %d events", lost)
	}
	return err
}
