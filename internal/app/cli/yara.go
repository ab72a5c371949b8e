package cli

import "github.com/daubert-dfir/daubert/internal/guard/external"

// yaraFlag loads the rules as the flag is parsed, so that a wrong path is wrong usage.
type yaraFlag struct{ rules **external.YaraRules }

func (yaraFlag) String() string { return "" }
func (yaraFlag) Type() string   { return "string" }

func (f yaraFlag) Set(path string) (err error) {
	if *f.rules != nil {
		return usage("give it once, with a folder that holds all the rules")
	}
	*f.rules, err = external.LoadYara(path)
	return err
}
