package sigma

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rules are read as YAML nodes, which keep the order of keys and the spelling of values:
// 0x1010 must stay 0x1010, and an alias is followed only as far as a rule's limits allow.

type entry struct {
	key   string
	value *yaml.Node
}

type entries []entry

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func mapping(node *yaml.Node) (entries, error) {
	node = resolve(node)
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected keys and values", node.Line)
	}
	var all, merged entries
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		if key.ShortTag() != "!!merge" {
			all = append(all, entry{key.Value, value})
			continue
		}
		if value.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: << takes one mapping", key.Line)
		}
		for j := 0; j+1 < len(value.Content) && len(merged) < maxValues; j += 2 {
			if value.Content[j].ShortTag() == "!!merge" {
				return nil, fmt.Errorf("line %d: << takes a mapping that has no << of its own", key.Line)
			}
			merged = append(merged, entry{value.Content[j].Value, resolve(value.Content[j+1])})
		}
	}
	own := map[string]bool{}
	for _, e := range all {
		// Tools disagree on which of the two counts, so neither is guessed.
		if own[e.key] {
			return nil, fmt.Errorf("line %d: the key %q is given twice", e.value.Line, e.key)
		}
		own[e.key] = true
	}
	for _, e := range merged {
		if !own[e.key] {
			all, own[e.key] = append(all, e), true
		}
	}
	return all, nil
}

// get gives the value of one of Sigma's own keys, in any letter case, or nil if it is absent or null.
func (all entries) get(key string) *yaml.Node {
	for _, e := range all {
		if strings.EqualFold(e.key, key) && !isNull(e.value) {
			return e.value
		}
	}
	return nil
}

func (all entries) text(key string) string {
	if node := all.get(key); node != nil {
		return strings.TrimSpace(node.Value)
	}
	return ""
}

// texts reads a list of scalars, or one scalar as a list of one.
func (all entries) texts(key string) (texts []string) {
	if node := all.get(key); node != nil {
		for _, item := range items(node) {
			if item.Kind == yaml.ScalarNode && !isNull(item) {
				texts = append(texts, strings.TrimSpace(item.Value))
			}
		}
	}
	return texts
}

func items(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	list := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		list[i] = resolve(item)
	}
	return list
}
