package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A small heap may triple between collections. A large one gets this much room, or half its size if that is more.
const collectorRoom = 192 << 20

// paceCollector sets the garbage collector's pace, now and after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(200, max(50, 100*collectorRoom/max(1, live[0].Value.Uint64())))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
