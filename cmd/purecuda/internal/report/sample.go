package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/internal/optable"
)

// A peer is a column of the part peers, or of the part cub.
type peer struct{ part, column, title, colour string }

var (
	pyTorch = peer{"peers", "torch", "PyTorch", "#999999"}
	cub     = peer{"cub", "cub", "CUB", "#009e73"}

	layoutPeers = []peer{
		pyTorch,
		{"peers", "compile", "torch.compile", "#e69f00"},
		{"peers", "jax", "JAX", "#cc79a7"},
		{"peers", "cublas", "cuBLAS", "#009e73"},
	}
	algorithmPeers = []peer{cub, pyTorch}
)

// A timing is a case with its microseconds, and those of its floor and of the peers. What was not measured is 0.
type timing struct {
	cases.Case
	micros, floor float64
	peers         map[peer]float64
	bound         float64 // if it writes parts of sectors, the time over the floor of a kernel that only moves its bytes
}

// fastest returns the least time of those peers.
func (t timing) fastest(peers []peer) (best float64) {
	for _, p := range peers {
		if micros := t.peers[p]; micros > 0 && (best == 0 || micros < best) {
			best = micros
		}
	}
	return best
}

// A sample is the timings that one figure sums up.
type sample []timing

func (r *run) sample(part string, all []cases.Case) sample {
	s := make(sample, len(all))
	for i, c := range all {
		numbers := r.figures[part][c.Name]
		s[i] = timing{Case: c, micros: numbers["micros"], floor: numbers["floor"], peers: map[peer]float64{}}
	}
	return s
}

// table returns the built-in cases with their peers. The suffix of the parts' names chooses a size.
func (r *run) table(suffix string) sample {
	s := r.sample("table"+suffix, r.builtin)
	for _, t := range s {
		for _, p := range slices.Concat(layoutPeers, algorithmPeers) {
			t.peers[p] = r.figures[p.part+suffix][t.Name][p.column]
		}
	}
	return s
}

// sweep returns the random cases of all parts whose names have that prefix.
func (r *run) sweep(prefix string) (s sample) {
	bounds := map[string]float64{}
	for _, row := range r.goBenches["gaps"].with("seed=", "bound/floor") {
		bounds[row.label()] = row.values["bound/floor"]
	}
	for _, part := range slices.Sorted(maps.Keys(r.sweeps)) {
		if !strings.HasPrefix(part, prefix) {
			continue
		}
		for _, t := range r.sample(part, r.sweeps[part]) {
			t.bound = bounds["seed="+strings.TrimPrefix(part, "sweep-large-")+"/"+t.Name]
			s = append(s, t)
		}
	}
	return s
}

func (s sample) where(keep func(timing) bool) sample {
	return slices.DeleteFunc(slices.Clone(s), func(t timing) bool { return !keep(t) })
}

func (s sample) of(ops ...optable.Op) sample {
	return s.where(func(t timing) bool { return slices.Contains(ops, t.Op) })
}

// named returns the cases whose names start so.
func (s sample) named(prefixes ...string) sample {
	return s.where(func(t timing) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(t.Name, prefix) })
	})
}

// onDevice returns the layout operations whose floor is a copy on the device.
func (s sample) onDevice() sample {
	return s.where(func(t timing) bool { return !t.IsAlgorithm() && !t.Op.Operation().IsTransfer() })
}

func (s sample) withPeer(peers ...peer) sample {
	return s.where(func(t timing) bool { return t.fastest(peers) > 0 })
}

func (s sample) summarize(ratio func(timing) (over, under float64)) results.Summary {
	all := make([]results.Result, len(s))
	for i, t := range s {
		if all[i].Name = t.Name; t.floor > 0 {
			all[i].Micros, all[i].Floor = ratio(t)
		}
	}
	return results.Summarize(all)
}

func (s sample) overFloor() results.Summary {
	return s.summarize(func(t timing) (float64, float64) { return t.micros, t.floor })
}

// overFastest leaves out the cases that none of the peers has.
func (s sample) overFastest(peers ...peer) results.Summary {
	return s.withPeer(peers...).summarize(func(t timing) (float64, float64) { return t.micros, t.fastest(peers) })
}

func (s sample) fastestOverFloor(peers ...peer) results.Summary {
	return s.withPeer(peers...).summarize(func(t timing) (float64, float64) { return t.fastest(peers), t.floor })
}
