// Daubert-fleet is daubert's triage with the parsing spread over many machines, through Temporal.
package main

import (
	"os"

	"github.com/daubert-dfir/daubert/internal/app/cli"
	"github.com/daubert-dfir/daubert/internal/app/fleet"
)

func main() { os.Exit(cli.FleetMain(&fleet.Temporal{})) }
