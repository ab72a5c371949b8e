package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// What the proxy adds to a result's _meta.
const (
	metaCall   = "daubert/call"
	metaOutput = "daubert/output"
)

func textBlock(text string) map[string]string { return map[string]string{"type": "text", "text": text} }

// store keeps the answer as it came, and its text as lines that can be cited.
func (c *call) store(ctx context.Context, response *wire.Message) (*casefile.Pending, error) {
	result, err := wire.ParseObject(response.Result)
	if err != nil {
		return nil, fmt.Errorf("its result cannot be used: %w", err)
	}
	tainted := c.flight.files.Tainted()
	from, host := c.flight.files.Provenance(c.run.layers)
	switch {
	case response.Error != nil || string(result.Get("isError")) == "true":
		from.NotEvidence = "the back end reported an error"
	case c.kind == prompts:
		from.NotEvidence = "it is a prompt"
	case c.TrustResults && !tainted:
		from.NotEvidence = ""
	case c.Kind != config.Process:
		from.NotEvidence = fmt.Sprintf("what the %s back end %s reads cannot be observed, and its configuration does not set trust_results",
			c.Kind, c.Name)
	}
	from.Call, from.Command = c.id, words.Clip(c.String(), maxShown)
	from.Arguments = slices.Concat(from.Arguments, []string{c.own}, textsIn(c.params.Get("arguments")))
	streams := map[string][]byte{casefile.Stdout: c.textOf(result), casefile.JSON: response.Result}
	if response.Error != nil {
		streams[casefile.JSON] = response.Error
	}
	return c.p.c.NewResult(ctx, from, host, streams)
}

// textsIn gives every name and value in a JSON text, so that the gate can tell what a result merely echoes.
func textsIn(raw json.RawMessage) (texts []string) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return texts
		} else if _, isDelimiter := token.(json.Delim); !isDelimiter {
			texts = append(texts, fmt.Sprint(token))
		}
	}
}

// textOf joins a result's texts, each from a new line. Without any, it gives the structured content, indented.
func (c *call) textOf(result wire.Object) []byte {
	var text bytes.Buffer
	for _, block := range slices.Concat(result.Children("content"), result.Children("contents")) {
		switch block.Text("type") {
		case "resource_link":
			c.noteLink(block.Text("uri"))
		case "resource":
			block = block.Child("resource")
		}
		if part := block.Text("text"); part != "" {
			text.WriteString(strings.TrimSuffix(part, "\n") + "\n")
		}
	}
	if structured := result.Get("structuredContent"); text.Len() == 0 && structured != nil {
		_ = json.Indent(&text, structured, "", " ") // it has been parsed once
	}
	return text.Bytes()
}

// label tells the client under which ids a result is kept.
func (c *call) label(response *wire.Message, o *casefile.Output) *wire.Message {
	if response.Error != nil {
		return response
	}
	result, _ := wire.ParseObject(response.Result)
	result = result.With("_meta", result.Child("_meta").With(metaCall, wire.Raw(c.id)).With(metaOutput, wire.Raw(o.ID)).Raw())
	if c.p.ShowIDs && c.kind == tools && o.Records > 0 {
		note := fmt.Sprintf("Daubert stored this result. Line N of its text is the record %s:N; "+
			"cite it with says \"recorded\" and a quote of the field \"text\".", o.ID)
		if o.NotEvidence != "" {
			note = fmt.Sprintf("Daubert stored this result as %s. It can be cited only as a lead: %s.", o.ID, o.NotEvidence)
		}
		var blocks []json.RawMessage
		_ = json.Unmarshal(result.Get("content"), &blocks) // there may be none
		result = result.With("content", wire.Raw(append(blocks, wire.Raw(textBlock(note)))))
	}
	return &wire.Message{Result: result.Raw()}
}
