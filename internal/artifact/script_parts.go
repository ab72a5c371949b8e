package artifact

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/powershell"
)

// scriptBlock names a script that event 4104 logs in several parts. What was carved is never joined to what is live.
type scriptBlock struct {
	host, id, total string
	recovered       bool
}

// scriptParts holds the locators of each block's parts, by their numbers. A file is searched for them when the first is met.
type scriptParts struct {
	mu       sync.Mutex
	locators map[scriptBlock]map[int]string
}

func partOf(r *record.Record) (block scriptBlock, number int, isPart bool) {
	total := r.Get("MessageTotal")
	if total == "" || total == "1" || r.Get(EventIDField) != "4104" {
		return block, 0, false
	}
	block = scriptBlock{strings.ToLower(r.Host), r.Get("ScriptBlockId"), total, r.Recovered}
	number, err := strconv.Atoi(r.Get("MessageNumber"))
	return block, number, err == nil && block.id != ""
}

// forScriptBlocks gives an artifact that may pass over other records.
func (a *Artifact) forScriptBlocks() *Artifact {
	if a.parseWanted == nil {
		return a
	}
	return &Artifact{Parse: func(ctx context.Context, in *Input, emit Emit) error {
		return a.parseWanted(ctx, in, mayBeScriptBlock, emit)
	}}
}

// mayBeScriptBlock reports whether a row holds the id 4104, even with a spreadsheet's separator of thousands.
func mayBeScriptBlock(_ int64, row string) bool {
	for {
		before, after, found := strings.Cut(row, "104")
		if !found || strings.HasSuffix(strings.TrimRight(before, ",.' \u00a0\u202f"), "4") {
			return found
		}
		row = after
	}
}

func (a *Artifact) partsOf(ctx context.Context, in *Input, wanted scriptBlock) (map[int]string, error) {
	index := &in.scriptParts
	index.mu.Lock()
	defer index.mu.Unlock()
	if index.locators != nil {
		return index.locators[wanted], nil
	}
	locators := map[scriptBlock]map[int]string{}
	note := func(r *record.Record) error {
		block, number, isPart := partOf(r)
		if isPart && locators[block] == nil {
			locators[block] = map[int]string{}
		}
		if isPart && locators[block][number] == "" {
			locators[block][number] = r.Place()
		}
		return ctx.Err()
	}
	// The parse of the file meets the same damage, and reports it.
	shares, _ := a.forScriptBlocks().split(ctx, in)
	for _, share := range shares {
		_ = share(ctx, note)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	index.locators = locators
	return locators[wanted], nil
}

// joinParts gives the first part of a script block the text of all that the file has. After a missing part a new item starts.
func (a *Artifact) joinParts(ctx context.Context, in *Input, r *record.Record) (*record.Record, error) {
	block, own, isPart := partOf(r)
	if !isPart {
		return r, nil
	}
	locators, err := a.partsOf(ctx, in, block)
	if err != nil || len(locators) < 2 || locators[own] != r.Place() || locators[own-1] != "" {
		return r, err
	}
	numbers := slices.Sorted(maps.Keys(locators))
	if numbers[0] != own {
		return r, nil
	}
	var stretches [][]string
	var from []string
	size := 0
	for i, number := range numbers {
		part, err := a.reread(ctx, in, locators[number])
		if err != nil {
			return nil, err
		}
		text := part.Get("ScriptBlockText")
		if size += len(text); size > powershell.MaxSize {
			in.Note("the script block that starts at record %s is longer than 4 MiB, so only its start was joined", r.Place())
			break
		}
		if i == 0 || numbers[i-1] != number-1 {
			stretches = append(stretches, nil)
		}
		stretches[len(stretches)-1] = append(stretches[len(stretches)-1], text)
		from = append(from, locators[number])
	}
	var joined []string
	for _, stretch := range stretches {
		joined = append(joined, strings.Join(stretch, ""))
	}
	r = r.Keep()
	r.Fields.AddList(JoinedScript, joined)
	r.Fields.AddList(joinedFrom, from)
	return r, nil
}
