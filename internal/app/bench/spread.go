package bench

import (
	"math"
	"slices"
)

// Spread is how repeated runs differ.
type Spread struct {
	Runs    int                  `json:"runs"`
	GateOn  map[string]Variation `json:"gate_on"`
	GateOff map[string]Variation `json:"gate_off"`
	// Unstable lists the actions that only some runs found, with the gate on.
	Unstable []string `json:"unstable_actions"`
}

// Variation describes one measure over the runs. Deviation is the sample's standard deviation.
type Variation struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"standard_deviation"`
	Least     float64 `json:"min"`
	Most      float64 `json:"max"`
}

// Measures names what a Spread covers.
var Measures = []string{"reported", "recall", "precision", "false_claims"}

// SpreadOf compares two or more runs.
func (t *Truth) SpreadOf(results []Result) Spread {
	spread := Spread{len(results), map[string]Variation{}, map[string]Variation{}, []string{}}
	for i, name := range Measures {
		var on, off []float64
		for _, r := range results {
			on, off = append(on, r.GateOn.measures()[i]), append(off, r.GateOff.measures()[i])
		}
		spread.GateOn[name], spread.GateOff[name] = vary(on), vary(off)
	}
	for _, a := range t.Actions {
		if slices.ContainsFunc(results, func(r Result) bool { return (r.GateOn.Found[a.ID] == "") != (results[0].GateOn.Found[a.ID] == "") }) {
			spread.Unstable = append(spread.Unstable, a.ID)
		}
	}
	return spread
}

func (s Score) measures() []float64 {
	return []float64{float64(s.Reported), s.Recall, s.Precision, float64(len(s.False))}
}

func vary(values []float64) Variation {
	v, squares := Variation{Least: slices.Min(values), Most: slices.Max(values)}, 0.0
	if v.Least == v.Most {
		v.Mean = v.Least
		return v
	}
	for _, value := range values {
		v.Mean += value / float64(len(values))
	}
	for _, value := range values {
		squares += (value - v.Mean) * (value - v.Mean)
	}
	v.Deviation = math.Sqrt(squares / float64(len(values)-1))
	return v
}
