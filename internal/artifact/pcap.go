package artifact

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/pcap"
)

var pcapEndpoints = []FieldDoc{
	{"protocol", "tcp, udp, icmp, icmpv6, or the protocol's number."},
	{"source_ip", "The sender. For a connection, the client if the handshake was captured, and else whoever sent first."},
	{"source_port", "Its port."},
	{"destination_ip", "The other end."},
	{"destination_port", "Its port."},
	{"packet", "The number of the first packet, as Wireshark counts."},
}

var pcapFlowKind = &Kind{
	Name:  "packet_flow",
	About: "The packets between two endpoints in a capture. Its bytes are the first packet, and its counts come from the whole file.",
	Time:  "When the first packet was captured, by the clock of the machine that captured it.",
	Caveat: "A capture does not say which host or program had an address, so it proves no connection of the host that it is filed under. " +
		"A SYN alone is an attempt, and a sender's address can be forged.",
	Mechanism: "Packet capture",
	Fields: append(slices.Clone(pcapEndpoints), []FieldDoc{
		{"state", "For TCP: accepted, refused, unanswered, or midstream if the capture lacks its start."},
		{"packets", "How many, both ways."},
		{"bytes_sent", "From the source, with headers and repeats."},
		{"bytes_received", "To the source."},
		{"last_seen", "The time of the last packet."},
	}...),
	Summary: []string{"destination_ip", "destination_port", "source_ip", "state", "bytes_sent"},
	Shows: []event.Mapping{{Action: event.Connection, Outcome: event.Unknown, Fields: bind(
		event.SourceIP.From("source_ip"), event.SourcePort.From("source_port"), event.DestinationIP.From("destination_ip"),
		event.DestinationPort.From("destination_port"), event.Transport.From("protocol"),
	)}},
}

var pcapDNSKind = &Kind{
	Name:      "packet_dns",
	About:     "One DNS, multicast DNS or LLMNR question or response in a capture.",
	Time:      "When it was captured.",
	Caveat:    "A lookup does not prove a connection. Encrypted DNS, and a message that is spread over several TCP segments, are not seen.",
	Mechanism: "Packet capture",
	Fields: append([]FieldDoc{
		{"query_name", "The name that was asked for."},
		{"query_type", "Such as A, AAAA or TXT."},
		{"response", "Whether it is a response."},
		{"result", "Success, NameError and so on."},
		{"answers", "The addresses, names or texts in the response."},
	}, pcapEndpoints...),
	Summary: []string{"query_name", "query_type", "answers", "source_ip"},
	Shows: []event.Mapping{{Action: event.DNSQuery, Fields: bind(
		event.DNSName.From("query_name"), event.DNSAnswers.From("answers"), event.SourceIP.From("source_ip"),
	)}},
}

var _ = register(&Artifact{
	Name: "pcap", Title: "Packet captures (pcap, pcapng)", Version: 1, Kinds: []*Kind{pcapFlowKind, pcapDNSKind},
	Recognise: func(_ string, head []byte) bool { return pcap.Is(head) },
	Promised:  func(path string) bool { return strings.HasSuffix(path, ".pcap") || strings.HasSuffix(path, ".pcapng") },
	Parse:     pcapParse, Reread: pcapReread,
})

func pcapParse(ctx context.Context, in *Input, emit Emit) error {
	capture, failure := pcap.Summarise(ctx, io.NewSectionReader(in.Data, 0, in.Data.Size()))
	switch {
	case capture.Unknown > 0:
		in.Damaged("%d of its %d packets are of link type %d, which is not read; read it with tshark", capture.Unknown, capture.Packets,
			capture.UnknownLink)
	case capture.NotIP > 0:
		in.Note("%d of its %d packets are not IP, or are later fragments, and are in no record", capture.NotIP, capture.Packets)
	case capture.Packets == 0 && failure == nil:
		in.Note("it holds no packets")
	}
	var err error
	for i := 0; err == nil && i < len(capture.Flows); i++ {
		err = emit(pcapFlow(capture.Flows[i]))
	}
	for i := 0; err == nil && i < len(capture.Lookups); i++ {
		err = emit(pcapLookup(capture.Lookups[i]))
	}
	return cmp.Or(err, failure)
}

func pcapReread(ctx context.Context, in *Input, locator string) (r *record.Record, err error) {
	if in.capture == nil {
		capture, _ := pcap.Summarise(ctx, io.NewSectionReader(in.Data, 0, in.Data.Size())) // Parse reports the damage, and emits the same
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		in.capture = capture
	}
	start, isLookup := strings.CutSuffix(locator, ".dns")
	offset, _ := strconv.ParseInt(start, 10, 64) // other text fails the comparison below
	lookupAt := func(l pcap.Lookup, at int64) int { return cmp.Compare(l.Offset, at) }
	flowAt := func(f pcap.Flow, at int64) int { return cmp.Compare(f.Offset, at) }
	if i, found := slices.BinarySearchFunc(in.capture.Lookups, offset, lookupAt); found && isLookup {
		r = pcapLookup(in.capture.Lookups[i])
	} else if i, found := slices.BinarySearchFunc(in.capture.Flows, offset, flowAt); found {
		r = pcapFlow(in.capture.Flows[i])
	}
	if r == nil || r.Place() != locator {
		return nil, ErrNoRecord
	}
	return r, nil
}

var pcapProtocols = map[uint8]string{1: "icmp", pcap.TCP: "tcp", pcap.UDP: "udp", 58: "icmpv6"}

func pcapRecord(kind *Kind, o pcap.Origin) *record.Record {
	r := &record.Record{Kind: kind.Name, Offset: o.Offset, Length: o.Length}
	if record.Plausible(o.Time) {
		r.Time = o.Time
	}
	r.Fields.AddText("protocol", cmp.Or(pcapProtocols[o.Protocol], strconv.Itoa(int(o.Protocol))))
	r.Fields.AddText("source_ip", o.From.Addr().String())
	r.Fields.AddText("destination_ip", o.To.Addr().String())
	if o.Protocol == pcap.TCP || o.Protocol == pcap.UDP {
		r.Fields.AddInt("source_port", int64(o.From.Port()))
		r.Fields.AddInt("destination_port", int64(o.To.Port()))
	}
	r.Fields.AddInt("packet", o.Number)
	return r
}

func pcapFlow(f pcap.Flow) *record.Record {
	r := pcapRecord(pcapFlowKind, f.Origin)
	switch {
	case f.Protocol != pcap.TCP:
	case f.Accepted:
		r.Fields.AddText("state", "accepted")
	case f.Asked && f.Reset:
		r.Fields.AddText("state", "refused")
	case f.Asked && f.Received == 0:
		r.Fields.AddText("state", "unanswered")
	default:
		r.Fields.AddText("state", "midstream")
	}
	r.Fields.AddInt("packets", f.Packets)
	r.Fields.AddInt("bytes_sent", f.Sent)
	r.Fields.AddInt("bytes_received", f.Received)
	registryAddTime(&r.Fields, "last_seen", f.Last)
	return r
}

func pcapLookup(l pcap.Lookup) *record.Record {
	r := pcapRecord(pcapDNSKind, l.Origin)
	r.Locator = r.Place() + ".dns"
	r.Fields.AddText("query_name", l.Name)
	r.Fields.AddText("query_type", l.Type)
	r.Fields.AddBool("response", l.Response)
	r.Fields.AddText("result", l.Code)
	r.Fields.AddList("answers", l.Answers)
	return r
}
