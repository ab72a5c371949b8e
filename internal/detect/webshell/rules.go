package webshell

import (
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
)

type rule struct {
	finding.Rule
	summary string
}

func shellRule(id, title, level string, role finding.Role, summary string, benign ...string) rule {
	return rule{finding.Rule{
		ID: "daubert-web-" + id, Title: title, Level: level, Role: role, Author: detect.RuleAuthor, FalsePositives: benign,
		Tags:     []string{"attack.persistence", "attack.t1505.003"},
		NextStep: "Collect the script and read it. List what the web server's account ran and wrote since its first request.",
	}, summary}
}

const penetrationTest = "An authorised penetration test"

var (
	inUse = shellRule("shell", "Web shell in use", "high", finding.Anchor,
		"A few clients kept giving work to a script that nobody else asks for. It is new, or has a web shell's name or place.", penetrationTest)
	plantedAndRun = shellRule("planted", "Web shell planted and run", "high", finding.Anchor,
		"A script with a web shell's name, place or parameter answered for the first time just after a request that can have put it there.",
		penetrationTest, "A developer who uploaded a script to try it")
	newAndLone = shellRule("new", "Script that only a few clients use answered as a web shell does", "high", finding.Unusual,
		"No page links to it. It was given commands, or it is new to a busy site and its answers differ widely in size.",
		"A new service that one partner calls", "A scanner, answered by a page that ignores the parameter")
	lone = shellRule("lone", "Script that only a few clients use kept taking posts", "medium", finding.Unusual,
		"The site is busy, but no page links to this script and hardly anyone asks for it.", "A service that one partner or monitor calls")
	afterConsole = shellRule("console", "New script answered just after code was put on the server", "medium", finding.Unusual,
		"No page links to it, and it was first asked for just after the site's console was used.", "An administrator who tried a deployment")

	obeyed = rule{finding.Rule{
		ID: "daubert-web-obeyed", Title: "Web page obeyed an attack", Level: "high", Role: finding.Anchor, Author: detect.RuleAuthor,
		Tags: []string{"attack.initial-access", "attack.t1190"}, FalsePositives: []string{penetrationTest},
		NextStep: "Read the requests to learn what was run or read, and mend the page.",
	}, "One client sent a page several commands or exploits by hand, and the answers differ in size as their output would."}
)
