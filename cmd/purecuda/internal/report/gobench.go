package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A goBench is the output of go test -bench.
type goBench []goRow

// A goRow is one benchmark, with a value for each unit.
type goRow struct {
	name   string
	values map[string]float64
}

var benchmarkLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)

func parseGoBench(text string) (b goBench, err error) {
	for line := range strings.Lines(text) {
		match := benchmarkLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		row := goRow{name: match[1], values: map[string]float64{}}
		for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
			value, err := strconv.ParseFloat(pair[0], 64)
			if err != nil || len(pair) < 2 {
				return nil, fmt.Errorf("%q is not a value and a unit", pair)
			}
			row.values[pair[1]] = value
		}
		b = append(b, row)
	}
	return b, nil
}

// with returns the benchmarks whose names match pattern, and that have a value in that unit.
func (b goBench) with(pattern, unit string) []goRow {
	names := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(b), func(row goRow) bool {
		_, has := row.values[unit]
		return !has || !names.MatchString(row.name)
	})
}

// label is the name below that of the benchmark's function, if it has such a part.
func (r goRow) label() string { return r.name[strings.Index(r.name, "/")+1:] }
