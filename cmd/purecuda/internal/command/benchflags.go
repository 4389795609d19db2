package command

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/bench"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/internal/optable"
)

const benchUsage = `Bench checks each case's result, then prints its time, its floor and their ratio.
The floor is the time of a plain copy that moves as many bytes as the case must.

Usage:
  purecuda bench [flags]

Flags:
  -device NAME  auto, cuda, cuda:N, cpu or emu (default: $PURECUDA_DEVICE, or auto)
  -cases FILE   a CSV file of cases, or - for standard input (default: the
                built-in table, which has every operation and algorithm)
  -algo         only the algorithms: their built-in cases, or a sweep of them
  -sweep N      N random cases of at least 256 MiB each, instead of a table
  -small        the sweep's cases have 1 to 256 MiB
  -seed S       the seed of the sweep (default 1)
  -run REGEXP   only the cases whose names match
  -scale F      multiply each case's bytes by F, such as 0.1 or 10 (default 1)
  -calls N      the calls in each of the 5 timed rounds (default 10)
  -csv          print name,micros,floor,ratio, and the rest on standard error
  -list         print the cases as a cases file, and run nothing

A cases file has the columns name,op,elem,rows,cols,a,b and may add srcoffset,
srcgap,dstoffset,dstgap,dims,axes,with,data. See -list, and docs/command.md.

Examples:
  purecuda bench -run '^transpose-trace'
  purecuda bench -device cpu -scale 0.05
  purecuda bench -sweep 200 -seed 7 -csv > sweep.csv
`

// The limits of the flags.
const (
	mostSweep = 100_000
	mostCalls = 100_000
	mostScale = 1e9
)

type benchFlags struct {
	device, file string
	sweep, calls int
	seed         uint64
	small, algo  bool
	filter       *regexp.Regexp
	scale        float64
	csv, list    bool
}

func parseBenchFlags(args []string) (*benchFlags, error) {
	b := &benchFlags{filter: regexp.MustCompile("")}
	flags, err := parse(args, func(f *flag.FlagSet) {
		f.StringVar(&b.device, "device", "", "")
		f.StringVar(&b.file, "cases", "", "")
		f.IntVar(&b.sweep, "sweep", 0, "")
		f.BoolVar(&b.small, "small", false, "")
		f.BoolVar(&b.algo, "algo", false, "")
		f.Uint64Var(&b.seed, "seed", 1, "")
		f.TextVar(b.filter, "run", b.filter, "")
		f.Float64Var(&b.scale, "scale", 1, "")
		f.IntVar(&b.calls, "calls", bench.Calls, "")
		f.BoolVar(&b.csv, "csv", false, "")
		f.BoolVar(&b.list, "list", false, "")
	})
	if err != nil {
		return nil, err
	}
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	return b, b.check(given)
}

func (b *benchFlags) check(given map[string]bool) error {
	inRange := b.scale >= 1/mostScale && b.scale <= mostScale // and so not NaN
	switch {
	case given["cases"] && given["sweep"]:
		return usageError("give -cases or -sweep, not both")
	case given["cases"] && b.algo:
		return usageError("give -cases or -algo, not both")
	case given["cases"] && b.file == "":
		return usageError("-cases is empty, want a file")
	case given["seed"] && !given["sweep"]:
		return usageError("-seed needs -sweep")
	case b.small && !given["sweep"]:
		return usageError("-small needs -sweep")
	case given["sweep"] && (b.sweep < 1 || b.sweep > mostSweep):
		return usageError("-sweep is %d, want 1 to %d", b.sweep, mostSweep)
	case b.calls < 1 || b.calls > mostCalls:
		return usageError("-calls is %d, want 1 to %d", b.calls, mostCalls)
	case !inRange:
		return usageError("-scale is %g, want %g to %g", b.scale, 1/mostScale, mostScale)
	}
	return nil
}

// cases returns the cases that the flags choose, scaled.
func (b *benchFlags) cases(std Streams) ([]cases.Case, error) {
	all, err := b.source(std)
	if err != nil {
		return nil, exitError{exitUsage, err}
	}
	example := all[0].Name
	all = slices.DeleteFunc(all, func(c cases.Case) bool { return !b.filter.MatchString(c.Name) })
	if len(all) == 0 {
		return nil, usageError("-run %q matches no case; the first is %q, and -list prints them all", b.filter, example)
	}
	for i, c := range all {
		all[i] = c.Scaled(b.scale)
		if _, err := all[i].Floor(); err != nil {
			return nil, usageError("%s at -scale %g: %w", c.Name, b.scale, err)
		}
	}
	return all, nil
}

func (b *benchFlags) source(std Streams) ([]cases.Case, error) {
	name, in, sizes := b.file, std.In, optable.Large
	if b.small {
		sizes = optable.Small
	}
	switch {
	case b.sweep > 0 && b.algo:
		return cases.AlgorithmSweep(b.sweep, b.seed, sizes), nil
	case b.sweep > 0:
		return cases.OfLayout(sizes.Sweep(b.sweep, b.seed)), nil
	case b.algo:
		return cases.Algorithms()
	case name == "":
		return cases.Builtin()
	case name == "-":
		name = "standard input"
	default:
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		in = f
	}
	file, err := cases.Read(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(file.Ignored) > 0 {
		fmt.Fprintf(std.Err, "%s: ignoring unknown columns: %s\n", name, strings.Join(file.Ignored, ", "))
	}
	return file.Cases, nil
}
