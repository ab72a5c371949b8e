// Package wire carries JSON-RPC messages without decoding their values, so that numbers, key order and unknown members survive.
package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// MaxMessage is the most bytes that one message may have, in either direction.
const MaxMessage = 64 << 20

// MaxDepth leaves room for a message to be nested in a ledger entry or a merged list, and still be read by any parser.
const MaxDepth = 256

// ErrTooLong means that a message went past MaxMessage.
var ErrTooLong = fmt.Errorf("a message is longer than %s", words.Size(MaxMessage))

// Versions lists the revisions of MCP that are relayed, the latest first.
var Versions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// The headers of Streamable HTTP.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

// JSON-RPC's error codes, and MCP's for a missing resource.
const (
	CodeParse      = -32700
	CodeInvalid    = -32600
	CodeNoMethod   = -32601
	CodeBadParams  = -32602
	CodeInternal   = -32603
	CodeNoResource = -32002
)

// Message is a request, a notification or a response.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// Parse reads one message.
func Parse(data []byte) (*Message, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, errors.New("it is not one JSON object")
	}
	if tooDeep(data) {
		return nil, fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	}
	m := &Message{}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, err
	}
	if string(m.Error) == "null" {
		m.Error = nil
	}
	if m.Method == "" && m.Result == nil && m.Error == nil {
		return nil, errors.New("it has no method, result or error")
	}
	return m, nil
}

func tooDeep(data []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(data) && depth <= MaxDepth; i++ {
		switch b := data[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth--
		}
	}
	return depth > MaxDepth
}

// IsRequest reports whether the message wants a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Line gives the message on one line, with its line feed.
func (m *Message) Line() []byte {
	o := Object{{"jsonrpc", json.RawMessage(`"2.0"`)}}
	var method json.RawMessage
	if m.Method != "" {
		method = Raw(m.Method)
	}
	for _, member := range []Member{{"id", m.ID}, {"method", method}, {"params", m.Params}, {"result", m.Result}, {"error", m.Error}} {
		if member.Value != nil {
			o = append(o, member)
		}
	}
	line := o.Raw()
	// In valid JSON these bytes can only be white space.
	for i, b := range line {
		if b == '\n' || b == '\r' {
			line[i] = ' '
		}
	}
	return append(line, '\n')
}

// Failure is an error response. It has a null id until it is given one.
func Failure(code int, text string) *Message {
	return &Message{ID: json.RawMessage("null"), Error: Raw(map[string]any{"code": code, "message": text})}
}

// Success is a response with a result.
func Success(result any) *Message { return &Message{Result: Raw(result)} }

// ErrorText is the message of an error response.
func (m *Message) ErrorText() string {
	if o, _ := ParseObject(m.Error); o.Text("message") != "" {
		return o.Text("message")
	}
	return string(m.Error)
}

// Raw encodes a value that is known to be encodable.
func Raw(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// Lines visits each line, which is valid only during its visit.
func Lines(r io.Reader, visit func([]byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxMessage)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrTooLong
	}
	return lines.Err()
}

// Events visits the data of each server-sent event that has any.
func Events(r io.Reader, visit func([]byte) error) error {
	var data []byte
	return Lines(r, func(line []byte) (err error) {
		if part, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			if data = append(append(data, part...), '\n'); len(data) > MaxMessage {
				return ErrTooLong
			}
		} else if len(line) == 0 {
			if len(bytes.TrimSpace(data)) > 0 {
				err = visit(data)
			}
			data = data[:0]
		}
		return err
	})
}
