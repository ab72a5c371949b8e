package tool

import (
	"context"
	"slices"
)

type trafficInput struct {
	Text  string   `json:"text,omitempty" jsonschema:"An address or part of a name"`
	View  string   `json:"view,omitempty" enum:"connections dns" jsonschema:"Default both"`
	Where []string `json:"where,omitempty" jsonschema:"Tests such as destination_port=443 or query_type=TXT"`
	Scope
	Paging
}

func hasKind(kind string) func(*Call) bool {
	return func(c *Call) bool { return slices.Contains(c.kindsOf(""), kind) }
}

var _ = register(Tool{
	Name: "network_traffic", Offered: hasKind("packet_flow"),
	Description: "Connections and DNS messages in the packet captures, earliest first. count_by on kind packet_flow or packet_dns ranks them.",
}, func(ctx context.Context, c *Call, in trafficInput) (*Page[Row], error) {
	kinds := map[string][]string{"": {"packet_flow", "packet_dns"}, "connections": {"packet_flow"}, "dns": {"packet_dns"}}[in.View]
	s, err := c.selection(in.Scope, Filter{Text: in.Text, Kind: kinds, Where: in.Where})
	if err != nil {
		return nil, err
	}
	s.shown = append(s.shown, "query_name", "protocol", "bytes_sent", "bytes_received")
	return c.rows(ctx, s, in.Paging)
})
