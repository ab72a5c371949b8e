// Package pcap reads packet captures, as pcap or pcapng, and sums them up as connections and DNS messages.
//
// It does not use gopacket, whose readers give no offsets to cite and whose layers refuse a TCP header that a short snapshot has cut.
package pcap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"time"
)

// MaxBlock is the most bytes of one packet or block.
const MaxBlock = 16 << 20

const (
	magicMicros, magicNanos = 0xA1B2C3D4, 0xA1B23C4D
	magicOrder              = 0x1A2B3C4D
	blockSection            = 0x0A0D0D0A
	blockInterface          = 1
	blockOldPacket          = 2
	blockSimplePacket       = 3
	blockPacket             = 6
)

// Packet is one captured packet. Data is valid only during its visit.
type Packet struct {
	Offset, Length int64 // of its record in the file
	Time           time.Time
	Link           uint16
	Size           int64 // on the wire
	Data           []byte
}

func orderOf(b []byte, magics ...uint32) binary.ByteOrder {
	for _, magic := range magics {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if order.Uint32(b) == magic {
				return order
			}
		}
	}
	return nil
}

// Is reports whether a file starts as a capture does.
func Is(head []byte) bool {
	if len(head) < 24 {
		return false
	}
	pcapng := orderOf(head, blockSection) != nil && orderOf(head[8:], magicOrder) != nil
	return pcapng || orderOf(head, magicMicros, magicNanos) != nil
}

type reader struct {
	*bufio.Reader
	offset int64
	buffer []byte
	order  binary.ByteOrder
}

// take reads a whole record, whose header has been peeked at.
func (r *reader) take(length int64) ([]byte, error) {
	if length > MaxBlock {
		return nil, fmt.Errorf("the record at offset %d claims to be %d bytes long, and the limit is %d", r.offset, length, MaxBlock)
	}
	if int64(cap(r.buffer)) < length {
		r.buffer = make([]byte, length)
	}
	if _, err := io.ReadFull(r, r.buffer[:length]); err != nil {
		return nil, r.cut(err)
	}
	r.offset += length
	return r.buffer[:length], nil
}

func (r *reader) cut(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut off inside the record at offset %d", r.offset)
	}
	return err
}

// header gives the start of the next record, or nil at the end.
func (r *reader) header(length int) ([]byte, error) {
	header, err := r.Peek(length)
	if len(header) == 0 && errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, r.cut(err)
	}
	return header, nil
}

// Each visits the packets in the file's order.
func Each(file io.Reader, visit func(Packet) error) error {
	r := &reader{Reader: bufio.NewReaderSize(file, 256<<10)}
	head, _ := r.Peek(24) // a short one fails the next test
	if !Is(head) {
		return errors.New("it starts as neither pcap nor pcapng does")
	}
	if r.order = orderOf(head, magicMicros, magicNanos); r.order == nil {
		return r.blocks(visit)
	}
	link, tick := uint16(r.order.Uint32(head[20:])), int64(time.Microsecond)
	if r.order.Uint32(head) == magicNanos {
		tick = 1
	}
	for _, err := r.take(24); ; {
		var b []byte
		if err == nil {
			b, err = r.header(16)
		}
		if b == nil {
			return err
		}
		p := Packet{Offset: r.offset, Length: 16 + int64(r.order.Uint32(b[8:])), Link: link, Size: int64(r.order.Uint32(b[12:]))}
		if p.Size == 0 {
			return fmt.Errorf("the record at offset %d is zeroed, so the packets after it cannot be found", r.offset)
		}
		p.Time = time.Unix(int64(r.order.Uint32(b)), int64(r.order.Uint32(b[4:]))*tick).UTC()
		if b, err = r.take(p.Length); err == nil {
			p.Data = b[16:]
			err = visit(p)
		}
	}
}

type device struct {
	link      uint16
	perSecond uint64
	shift     int64 // seconds
}

func (r *reader) blocks(visit func(Packet) error) error {
	var devices []device
	for {
		b, err := r.header(12)
		if b == nil {
			return err
		}
		if orderOf(b, blockSection) != nil {
			r.order, devices = orderOf(b[8:], magicOrder), nil
		}
		if r.order == nil || r.order.Uint32(b[4:]) < 12 {
			return fmt.Errorf("the block at offset %d is damaged", r.offset)
		}
		p, kind := Packet{Offset: r.offset, Length: int64(r.order.Uint32(b[4:]))}, r.order.Uint32(b)
		if b, err = r.take(p.Length); err != nil {
			return err
		}
		body, number := b[8:len(b)-4], uint32(0)
		switch {
		case r.order.Uint32(b[len(b)-4:]) != uint32(p.Length):
			return fmt.Errorf("the block at offset %d is damaged", p.Offset)
		case kind == blockInterface && len(body) >= 8 && len(devices) < 1<<16:
			devices = append(devices, r.device(body))
			continue
		case kind == blockSimplePacket && len(body) >= 4:
			p.Size, p.Data = int64(r.order.Uint32(body)), body[4:]
		case (kind == blockPacket || kind == blockOldPacket) && len(body) >= 20:
			if number = r.order.Uint32(body); kind == blockOldPacket {
				number = uint32(r.order.Uint16(body))
			}
			p.Size, p.Data = int64(r.order.Uint32(body[16:])), body[20:min(int64(len(body)), 20+int64(r.order.Uint32(body[12:])))]
		default:
			continue
		}
		if int64(number) >= int64(len(devices)) {
			return fmt.Errorf("the packet at offset %d is from an interface that the file does not describe", p.Offset)
		}
		if p.Link = devices[number].link; kind != blockSimplePacket {
			p.Time = devices[number].time(uint64(r.order.Uint32(body[4:]))<<32 | uint64(r.order.Uint32(body[8:])))
		}
		if err := visit(p); err != nil {
			return err
		}
	}
}

func (r *reader) device(body []byte) device {
	const optionResolution, optionShift = 9, 14
	d := device{link: r.order.Uint16(body), perSecond: 1e6}
	for options := body[8:]; len(options) >= 4; {
		code, length := r.order.Uint16(options), int(r.order.Uint16(options[2:]))
		value := options[4:min(len(options), 4+length)]
		options = options[min(len(options), 4+(length+3)&^3):]
		switch {
		case code == optionShift && len(value) == 8:
			d.shift = int64(r.order.Uint64(value))
		case code == optionResolution && len(value) == 1 && value[0] >= 0x80:
			d.perSecond = 1 << min(value[0]&0x7F, 63)
		case code == optionResolution && len(value) == 1:
			d.perSecond = 1
			for range min(value[0], 19) {
				d.perSecond *= 10
			}
		}
	}
	return d
}

func (d device) time(ticks uint64) time.Time {
	high, low := bits.Mul64(ticks%d.perSecond, 1e9)
	nanos, _ := bits.Div64(high, low, d.perSecond)
	return time.Unix(int64(ticks/d.perSecond)+d.shift, int64(nanos)).UTC()
}
