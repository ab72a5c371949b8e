package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/backend"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// listKind is one of the things that servers list.
type listKind struct{ method, member, key, capability string }

var (
	tools     = listKind{"tools/list", "tools", "name", "tools"}
	prompts   = listKind{"prompts/list", "prompts", "name", "prompts"}
	resources = listKind{"resources/list", "resources", "uri", "resources"}
	templates = listKind{"resources/templates/list", "resourceTemplates", "uriTemplate", "resources"}
	listKinds = []listKind{tools, prompts, resources, templates}
)

const maxListed = 100_000

// offer is what one back end listed last. It is kept while the back end is down, so that no name changes owner.
type offer struct {
	hello wire.Object
	lists map[listKind][]wire.Object
}

func (o *offer) has(capability string) bool {
	return o != nil && o.hello.Child("capabilities").Get(capability) != nil
}

func fetch(ctx context.Context, conn *backend.Conn, kind listKind) (items []wire.Object, err error) {
	var params wire.Object
	for pages := 0; pages < maxListed && len(items) < maxListed; pages++ {
		page, err := conn.Ask(ctx, kind.method, params)
		if errors.As(err, new(*backend.Refusal)) && kind != tools {
			return items, nil // many declare resources and have no templates
		} else if err != nil {
			return nil, err
		}
		items = append(items, page.Children(kind.member)...)
		if page.Text("nextCursor") == "" {
			return items, nil
		}
		params = params.With("cursor", page.Get("nextCursor"))
	}
	return nil, fmt.Errorf("its %s goes on past %d entries", kind.method, maxListed)
}

// list asks a back end for all that it offers, and tells the clients what has changed.
func (m *member) list(ctx context.Context, conn *backend.Conn) (err error) {
	m.listing.Lock()
	defer m.listing.Unlock()
	m.stale.Store(false)
	fresh := &offer{conn.Hello, map[listKind][]wire.Object{}}
	for _, kind := range listKinds {
		if fresh.has(kind.capability) {
			if fresh.lists[kind], err = fetch(ctx, conn, kind); err != nil {
				return err
			}
		}
	}
	m.offer.Store(fresh)
	m.p.merging.Lock()
	defer m.p.merging.Unlock()
	after := merge(m.p.members)
	before := m.p.catalog.Swap(after)
	for _, kind := range listKinds {
		if !bytes.Equal(before.results[kind], after.results[kind]) {
			m.p.broadcast(&wire.Message{Method: "notifications/" + kind.capability + "/list_changed"})
		}
	}
	return nil
}

func (m *member) notified(n *wire.Message) {
	switch {
	case n.Method == "notifications/message":
		m.p.broadcast(n)
	case n.Method == "notifications/resources/updated":
		m.p.updated(m, n)
	case strings.HasSuffix(n.Method, "/list_changed") && !m.stale.Swap(true):
		go func() {
			ctx, cancel := context.WithTimeout(m.p.life, time.Duration(m.Timeout))
			defer cancel()
			if conn, err := m.keeper.Conn(ctx); err != nil || m.list(ctx, conn) != nil {
				m.stale.Store(false) // the old lists stand until the next change or start
			}
		}()
	}
}

// route leads from a name that clients use to a back end and its own name.
type route struct {
	*member
	own string
}

// catalog is all the offers, merged.
type catalog struct {
	members []*member
	results map[listKind][]byte
	routes  map[listKind]map[string]route
}

// qualified is the name of something that another back end offers too. It is accepted even where none does.
func (m *member) qualified(kind listKind, name string) string {
	if kind.capability == "resources" {
		return "daubert:" + m.Name + ":" + name
	}
	return m.Name + "__" + name
}

func merge(members []*member) *catalog {
	c := &catalog{members, map[listKind][]byte{}, map[listKind]map[string]route{}}
	for _, kind := range listKinds {
		routes, claims := map[string]route{}, map[string]int{}
		var items []wire.Object
		var owners []route
		for _, m := range members {
			for _, item := range m.listed(kind) {
				r := route{m, item.Text(kind.key)}
				if full := m.qualified(kind, r.own); routes[full].member == nil {
					routes[full] = r
					items, owners = append(items, item), append(owners, r)
					claims[full]++
					claims[r.own]++
				}
			}
		}
		shown := []wire.Object{}
		for i, r := range owners {
			if claims[r.own] == 1 {
				routes[r.own] = r
			} else {
				items[i] = items[i].With(kind.key, wire.Raw(r.qualified(kind, r.own)))
			}
			if (kind != tools || r.Tools.Admits(r.own)) && (kind != resources || r.Resources.Admits(r.own)) {
				shown = append(shown, items[i])
			}
		}
		c.routes[kind] = routes
		c.results[kind] = wire.Raw(map[string]any{kind.member: shown})
	}
	return c
}

func (m *member) listed(kind listKind) []wire.Object {
	if o := m.offer.Load(); o != nil {
		return o.lists[kind]
	}
	return nil
}

// find gives the owner of a name. A resource need not be listed: a template or an earlier result may have led to it.
func (c *catalog) find(kind listKind, name string) (route, bool) {
	if r, found := c.routes[kind][name]; found || kind.capability != "resources" {
		return r, found
	}
	for _, m := range c.members {
		if own, found := strings.CutPrefix(name, m.qualified(resources, "")); found {
			return route{m, own}, true
		}
	}
	for _, fits := range []func(*member) bool{
		func(m *member) bool { return m.hasLinked(name) },
		func(m *member) bool {
			return slices.ContainsFunc(m.listed(templates), func(template wire.Object) bool {
				fixed, _, _ := strings.Cut(template.Text(templates.key), "{")
				return strings.HasPrefix(name, fixed)
			})
		},
		func(m *member) bool { return m.offer.Load().has("resources") },
	} {
		if fitting := slice.Filter(c.members, fits); len(fitting) == 1 {
			return route{fitting[0], name}, true
		}
	}
	return route{}, false
}

func (m *member) hasLinked(uri string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.links[uri]
}

func (m *member) noteLink(uri string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.links) < maxListed {
		m.links[uri] = true
	}
}
