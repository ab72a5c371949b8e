package setup

import (
	"bytes"
	"embed"
	"errors"
	"strings"
)

//go:embed plugins/*.js
var plugins embed.FS

const pluginMark = "// Written by `daubert setup`"

// editPlugin writes a harness's module as one file, with bridge.js in the place of its import.
func editPlugin(harness string) func([]byte, Options) ([]byte, error) {
	return func(content []byte, o Options) ([]byte, error) {
		if len(content) > 0 && !bytes.Contains(content, []byte(pluginMark)) {
			return nil, errors.New("`daubert setup` did not write it; move it away")
		}
		if o.Remove {
			return nil, nil
		}
		bridge, _ := plugins.ReadFile("plugins/bridge.js")
		module, err := plugins.ReadFile("plugins/" + harness + ".js")
		// OpenCode would call every export as a plugin.
		shared := strings.NewReplacer("\nexport ", "\n", `["daubert", "hook"]`, valueOf(o.hookCommand(harness)).String()).Replace(string(bridge))
		_, own, _ := strings.Cut(string(module), "\n")
		return []byte(pluginMark + ", which replaces it when it is run again.\n" + shared + own), err
	}
}
