package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between collections the heap may grow by this much and a quarter of its size.
const collectorRoom = 96 << 20

// runtimeRoom is for stacks and the collector's own tables.
const runtimeRoom = 32 << 20

// paceCollector sets the garbage collector's pace and its soft limit, now and after each collection.
func paceCollector() {
	const smallestHeap = 4 << 20 // the runtime takes any smaller one for this
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := int64(max(smallestHeap, live[0].Value.Uint64()))
	room := collectorRoom + size/4
	debug.SetGCPercent(int(100 * room / size))
	// Without a limit, the pages that small objects have left are still held when large ones, such as the report, take new pages.
	debug.SetMemoryLimit(size + room + size/16 + runtimeRoom)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
