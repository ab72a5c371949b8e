package build

import (
	"runtime/debug"
	"testing"
)

func TestVersionNamesItsSource(t *testing.T) {
	revision := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	for want, build := range map[string]debug.BuildInfo{
		"0123456789ab":          {Settings: []debug.BuildSetting{revision}},
		"0123456789ab-modified": {Settings: []debug.BuildSetting{revision, {Key: "vcs.modified", Value: "true"}}},
		"ba9876543210":          {Main: debug.Module{Version: "v0.1.1-0.20260102030405-ba9876543210"}},
		"tagged v0.1.0":         {Main: debug.Module{Version: "v0.1.0"}},
		"unknown":               {Main: debug.Module{Version: "(devel)"}},
	} {
		if got := commitOf(&build); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
