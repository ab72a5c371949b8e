package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// One server keeps its sites' logs, and its access and error logs, in such folders side by side.
var webLogFolder = regexp.MustCompile(`(?i)^(?:w3svc\d+|httperr|logfiles|inetpub|logs?|apache2?|httpd|nginx|tomcat\d*|iis|access|error)$`)

// webServerPlace gives the folder that stands for the server whose logs are all that a collection has to read, or "".
func (one *naming) webServerPlace() string {
	showsRequests := func(k *artifact.Kind) bool { return k.MayShow(event.WebRequest) }
	isWebLog := func(c *candidate) bool { return c.parser != nil && slices.ContainsFunc(c.parser.Kinds, showsRequests) }
	isOther := func(c *candidate) bool { return c.parser != nil && !isWebLog(c) }
	if !slices.ContainsFunc(one.group, isWebLog) || slices.ContainsFunc(one.group, isOther) {
		return ""
	}
	place := one.Place()
	for path.Dir(place) != "." && webLogFolder.MatchString(path.Base(place)) {
		place = path.Dir(place)
	}
	return place
}

// nameWebServers credits web logs that name no host to the one host that their server's folder names. Failing that, they get a
// label that no reader takes for a host's name.
func (n *hostNamer) nameWebServers(loose []*naming) {
	places := map[string]string{}
	for _, one := range loose {
		place := one.webServerPlace()
		if place == "" || !one.NamesNoHost() {
			continue
		}
		var named []string
		for _, other := range loose {
			if !other.Unnamed && (other.Place() == place || other.webServerPlace() == place) {
				named = slice.With(named, other.Host)
			}
		}
		if len(named) != 1 {
			// Two folders of one name are two servers.
			label := path.Base(place)
			places[label] = cmp.Or(places[label], place)
			if places[label] != place {
				label = place
			}
			one.Host = "the web server (" + label + ")"
			continue
		}
		one.Host, one.Unnamed = named[0], false
		one.Notes = append(one.Notes, "its web logs name no host, and are credited to "+one.Host+", the one host that "+place+" names")
	}
}
