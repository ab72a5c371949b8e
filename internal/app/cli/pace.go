package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A small heap may triple between collections. A large one gets this much room, or half its size if that is more.
const collectorRoom = 160 << 20

// runtimeRoom is for stacks and the collector's own tables.
const runtimeRoom = 32 << 20

// paceCollector sets the garbage collector's pace and its soft limit, now and after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := int64(max(1, live[0].Value.Uint64()))
	percent := min(200, max(50, 100*collectorRoom/size))
	debug.SetGCPercent(int(percent))
	// Without a limit, the pages that small objects have left are still held when large ones, such as the report, take new pages.
	debug.SetMemoryLimit(size + max(collectorRoom, size/2) + size/8 + runtimeRoom)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
