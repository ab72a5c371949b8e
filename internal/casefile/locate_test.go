package casefile

import "testing"

func TestARootsFolderIsNamedAlikeOnEverySystem(t *testing.T) {
	for location, want := range map[string]string{
		`D:\Cases\ws01`: "ws01", `\\nas\evidence\ws01`: "ws01", "/cases/ws01": "ws01", `/cases/a\b`: `a\b`, `E:\`: "",
	} {
		if got := (&Root{Location: location}).FolderName(); got != want {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
}
