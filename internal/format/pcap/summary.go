package pcap

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// MaxItems is the most connections and DNS messages, together, of one capture.
const MaxItems = 2_000_000

// Origin is the packet with which a connection or a message starts.
type Origin struct {
	Offset, Length int64
	Number         int64 // from 1
	Time           time.Time
	From, To       netip.AddrPort
	Protocol       uint8
}

// Flow is the packets between two endpoints. From is the client if the handshake was captured, and else the first sender.
type Flow struct {
	Origin
	Last           time.Time
	Packets        int64
	Sent, Received int64 // bytes on the wire
	// Asked and Accepted are TCP's SYN and SYN-ACK, and Reset an RST from To.
	Asked, Accepted, Reset bool

	sequence uint32
}

// Lookup is one DNS message.
type Lookup struct {
	Origin
	Response         bool
	Name, Type, Code string
	Answers          []string
}

// Summary is a whole capture. Both lists are in order of offset.
type Summary struct {
	Flows   []Flow
	Lookups []Lookup
	// Packets counts all, NotIP those that are in no flow, and Unknown those of a link type that is not read, such as UnknownLink.
	Packets, NotIP, Unknown int64
	UnknownLink             uint16

	open map[flowKey]int
}

type flowKey struct {
	low, high netip.AddrPort
	protocol  uint8
}

// Summarise reads a capture. With an error it still gives what came before.
func Summarise(ctx context.Context, file io.Reader) (*Summary, error) {
	s := &Summary{open: map[flowKey]int{}}
	err := Each(file, func(p Packet) error {
		if len(s.Flows)+len(s.Lookups) >= MaxItems {
			return fmt.Errorf("it holds more than the limit of %d connections and DNS messages; cut it into pieces with editcap -c", MaxItems)
		}
		s.add(p)
		return ctx.Err()
	})
	s.open = nil
	return s, err
}

func (s *Summary) add(p Packet) {
	s.Packets++
	ip, known := network(p.Link, p.Data)
	seg, ok := decode(ip)
	if !known {
		s.Unknown, s.UnknownLink = s.Unknown+1, p.Link
		return
	} else if !ok {
		s.NotIP++
		return
	}
	origin := Origin{p.Offset, p.Length, s.Packets, p.Time, seg.from, seg.to, seg.protocol}
	f := s.flowOf(origin, seg)
	if f.Packets, f.Last = f.Packets+1, p.Time; seg.from == f.From {
		f.Sent += p.Size
	} else {
		f.Received, f.Reset = f.Received+p.Size, f.Reset || seg.flags&flagRST != 0
		f.Accepted = f.Accepted || seg.flags&(flagSYN|flagACK) == flagSYN|flagACK
	}
	// DNS itself, multicast DNS and LLMNR.
	if slices.ContainsFunc([]uint16{53, 5353, 5355}, func(port uint16) bool { return port == seg.from.Port() || port == seg.to.Port() }) {
		s.addLookup(origin, seg.payload)
	}
}

func (s *Summary) flowOf(origin Origin, seg segment) *Flow {
	key, handshake := flowKey{seg.from, seg.to, seg.protocol}, seg.flags&(flagSYN|flagACK)
	if key.low.Compare(key.high) > 0 {
		key.low, key.high = key.high, key.low
	}
	// A new SYN, unless it is the last one sent again, starts a new connection on the same ports.
	if i, known := s.open[key]; known && (handshake != flagSYN || s.Flows[i].Asked && s.Flows[i].sequence == seg.sequence) {
		return &s.Flows[i]
	}
	if handshake == flagSYN|flagACK {
		origin.From, origin.To = origin.To, origin.From
	}
	s.open[key], s.Flows = len(s.Flows), append(s.Flows, Flow{Origin: origin, Asked: handshake == flagSYN, sequence: seg.sequence})
	return &s.Flows[len(s.Flows)-1]
}

func (s *Summary) addLookup(origin Origin, message []byte) {
	if origin.Protocol == TCP {
		// Only a message that fills its segment is surely the start of one.
		if len(message) < 2 || int(be.Uint16(message)) != len(message)-2 {
			return
		}
		message = message[2:]
	}
	var parser dnsmessage.Parser
	header, err := parser.Start(message)
	if err != nil {
		return
	}
	question, err := parser.Question()
	if err != nil {
		return
	}
	l := Lookup{Origin: origin, Response: header.Response, Name: nameOf(question.Name)}
	l.Type = strings.TrimPrefix(question.Type.String(), "Type")
	if l.Response {
		l.Code = strings.TrimPrefix(header.RCode.String(), "RCode")
	}
	const maxAnswers = 64
	for err = parser.SkipAllQuestions(); err == nil && len(l.Answers) < maxAnswers; {
		var answer dnsmessage.Resource
		if answer, err = parser.Answer(); err == nil {
			l.Answers = append(l.Answers, textOf(answer))
		}
	}
	s.Lookups = append(s.Lookups, l)
}

func nameOf(name dnsmessage.Name) string {
	return strings.ToValidUTF8(strings.TrimSuffix(name.String(), "."), "\uFFFD")
}

func textOf(answer dnsmessage.Resource) string {
	switch body := answer.Body.(type) {
	case *dnsmessage.AResource:
		return netip.AddrFrom4(body.A).String()
	case *dnsmessage.AAAAResource:
		return netip.AddrFrom16(body.AAAA).String()
	case *dnsmessage.CNAMEResource:
		return nameOf(body.CNAME)
	case *dnsmessage.PTRResource:
		return nameOf(body.PTR)
	case *dnsmessage.NSResource:
		return nameOf(body.NS)
	case *dnsmessage.MXResource:
		return nameOf(body.MX)
	case *dnsmessage.SRVResource:
		return nameOf(body.Target)
	case *dnsmessage.TXTResource:
		return strings.ToValidUTF8(strings.Join(body.TXT, ""), "\uFFFD")
	}
	return "(" + strings.TrimPrefix(answer.Header.Type.String(), "Type") + ")"
}
