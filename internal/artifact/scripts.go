package artifact

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/powershell"
)

// A record that holds an encoded or parted PowerShell script gets its text as further fields, whichever parser made it.
// That happens alike when a file is parsed and when one record is read again, so the text is stored, searched and cited like any other.

// The fields that are worked out.
const (
	DecodedScript = "decoded_script"
	JoinedScript  = "joined_script"
	joinedFrom    = "joined_from"
)

// IsScriptField reports whether a field is one of those.
func IsScriptField(name string) bool {
	return name == DecodedScript || name == JoinedScript || name == joinedFrom
}

var (
	// The other events of a process may repeat its command line, and would repeat every match too.
	scriptActions = []event.Action{
		event.ProcessStarted, event.ProcessRan, event.CommandEntered, event.ScriptRan, event.RegistrySet,
		event.ServiceInstalled, event.TaskRegistered, event.AutostartSet, event.WMISubscribed,
	}
	scriptHolders = []event.Field{event.CommandLine, event.Command, event.Script, event.RegistryData}
)

func mayHoldScript(m event.Mapping) bool {
	holds := func(b event.Binding) bool { return slices.Contains(scriptHolders, b.Field) }
	return slices.Contains(scriptActions, m.Action) && slices.ContainsFunc(m.Fields, holds)
}

// showScript makes the decoded text the script of a mapping's events, and reports whether they can have one.
func showScript(m *event.Mapping) bool {
	if !mayHoldScript(*m) {
		return false
	}
	m.Fields = slices.Concat(m.Fields, bind(event.Script.From(DecodedScript)))
	return true
}

// declareScripts is showScript for a whole kind.
func (k *Kind) declareScripts() {
	for i := range k.Shows {
		k.holdsScripts = showScript(&k.Shows[i]) || k.holdsScripts
	}
	if k.holdsScripts {
		k.Fields = append(k.Fields, FieldDoc{DecodedScript, "Each layer of encoded PowerShell in its command or script, decoded"})
	}
}

// scriptIDs holds the ids of the Windows events that can have a script.
var scriptIDs = func() map[string]bool {
	ids := map[string]bool{}
	for id, declared := range windowsByID {
		ids[id] = slices.ContainsFunc(declared, func(w *windowsEvent) bool { return mayHoldScript(w.Mapping) })
	}
	// It repeats the command line of its session, which event 400 has, for each of thousands of commands.
	delete(ids, "800")
	return ids
}()

// withScripts passes records on with their scripts.
func (a *Artifact) withScripts(ctx context.Context, in *Input, emit Emit) Emit {
	if !slices.ContainsFunc(a.Kinds, func(k *Kind) bool { return k.holdsScripts }) {
		return emit
	}
	return func(r *record.Record) error {
		r, err := a.addScripts(ctx, in, r)
		if err != nil {
			return err
		}
		return emit(r)
	}
}

// addScripts gives r itself if it has nothing to join or decode, and else a copy.
func (a *Artifact) addScripts(ctx context.Context, in *Input, r *record.Record) (_ *record.Record, err error) {
	if r.Kind == windowsKind {
		id := r.Get(EventIDField)
		if !scriptIDs[id] {
			return r, nil
		}
		if r, err = a.joinParts(ctx, in, r); err != nil {
			return nil, err
		}
	} else if kind := KindNamed(r.Kind); kind == nil || !kind.holdsScripts {
		return r, nil
	}
	var texts []string
	for _, e := range EventsOf(r, scriptActions...) {
		for _, field := range scriptHolders {
			texts = append(texts, e.All(field)...)
		}
	}
	scripts, cut := powershell.Decode(texts...)
	if cut {
		in.Note("record %s holds more encoded PowerShell than the limits allow, so only some of it was decoded", r.Place())
	}
	if len(scripts) > 0 {
		r = r.Keep()
		r.Fields.AddList(DecodedScript, scripts)
	}
	return r, nil
}
