package pcap

import (
	"encoding/binary"
	"net/netip"
)

// The protocols above IP that have ports.
const (
	TCP = 6
	UDP = 17
)

const flagSYN, flagRST, flagACK = 2, 4, 16

// segment is what an IP packet says.
type segment struct {
	from, to netip.AddrPort
	protocol uint8
	flags    uint8
	sequence uint32
	payload  []byte
}

var be = binary.BigEndian

// network strips the link layer. It gives nil for what is not IP, and known is false for a link that it cannot read.
func network(link uint16, b []byte) (ip []byte, known bool) {
	const null, ethernet, raw, loop, cooked, rawIPv4, rawIPv6, cooked2 = 0, 1, 101, 108, 113, 228, 229, 276
	var typeAt, start int
	switch link {
	case raw, rawIPv4, rawIPv6:
		return b, true
	case null, loop:
		return b[min(4, len(b)):], true
	case ethernet:
		typeAt, start = 12, 14
	case cooked:
		typeAt, start = 14, 16
	case cooked2:
		typeAt, start = 0, 20
	default:
		return nil, false
	}
	for ; start <= len(b); typeAt, start = start+2, start+4 {
		switch be.Uint16(b[typeAt:]) {
		case 0x0800, 0x86DD:
			return b[start:], true
		case 0x8100, 0x88A8: // VLAN tags
		default:
			return nil, true
		}
	}
	return nil, true
}

// decode reports false for what is not IP, and for fragments after the first, which have no ports.
func decode(b []byte) (s segment, ok bool) {
	var from, to netip.Addr
	switch {
	case len(b) >= 20 && b[0]>>4 == 4 && b[0]&15 >= 5 && int(b[0]&15)*4 <= len(b) && be.Uint16(b[6:])&0x1FFF == 0:
		from, to, s.protocol = netip.AddrFrom4([4]byte(b[12:])), netip.AddrFrom4([4]byte(b[16:])), b[9]
		// A card that cuts segments itself leaves the length at zero.
		if total := int(be.Uint16(b[2:])); total >= int(b[0]&15)*4 && total < len(b) {
			b = b[:total]
		}
		b = b[int(b[0]&15)*4:]
	case len(b) >= 40 && b[0]>>4 == 6:
		const hopByHop, routing, fragment, destination = 0, 43, 44, 60
		from, to, s.protocol, b = netip.AddrFrom16([16]byte(b[8:])), netip.AddrFrom16([16]byte(b[24:])), b[6], b[40:]
		for s.protocol == hopByHop || s.protocol == routing || s.protocol == fragment || s.protocol == destination {
			if len(b) < 8 || s.protocol == fragment && be.Uint16(b[2:])>>3 != 0 {
				return s, false
			}
			s.protocol, b = b[0], b[min(len(b), 8+8*int(b[1])):]
		}
	default:
		return s, false
	}
	var fromPort, toPort uint16
	switch {
	case s.protocol == TCP && len(b) >= 14:
		fromPort, toPort = be.Uint16(b), be.Uint16(b[2:])
		s.sequence, s.flags = be.Uint32(b[4:]), b[13]
		s.payload = b[min(len(b), int(b[12]>>4)*4):]
	case s.protocol == UDP && len(b) >= 8:
		fromPort, toPort, s.payload = be.Uint16(b), be.Uint16(b[2:]), b[8:]
	}
	s.from, s.to = netip.AddrPortFrom(from, fromPort), netip.AddrPortFrom(to, toPort)
	return s, true
}
