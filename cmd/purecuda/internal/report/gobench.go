package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// goParts are the parts of bench/run.sh that are Go benchmarks.
var goParts = []string{"launch", "firstcall", "memory", "gonum", "interpreter", "nccl", "server", "gokernels"}

// A goBench is the output of go test -bench.
type goBench struct {
	hardware []string
	rows     []goRow
}

// A goRow is one benchmark, with a value for each unit.
type goRow struct {
	name   string
	units  []string
	values []float64
}

var benchmarkLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)

// loadGoBench reads a file that may be missing.
func loadGoBench(path string) (b goBench, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, ": "); key == "cpu" || key == "gpu" {
			b.hardware = append(b.hardware, strings.TrimSpace(value))
		}
		match := benchmarkLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		row := goRow{name: match[1]}
		for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
			value, err := strconv.ParseFloat(pair[0], 64)
			if err != nil || len(pair) < 2 {
				return b, fmt.Errorf("%s: %q is not a value and a unit", path, pair)
			}
			row.units, row.values = append(row.units, pair[1]), append(row.values, value)
		}
		b.rows = append(b.rows, row)
	}
	return b, err
}

// tables returns a table for each run of benchmarks with the same units, and the hardware.
func (b goBench) tables() string {
	if len(b.rows) == 0 {
		return "Not measured.\n"
	}
	var text strings.Builder
	for rows := b.rows; len(rows) > 0; {
		units := rows[0].units
		t := newTable(1, append([]string{"benchmark"}, units...)...)
		for ; len(rows) > 0 && slices.Equal(rows[0].units, units); rows = rows[1:] {
			cells := []string{rows[0].name}
			for _, value := range rows[0].values {
				cells = append(cells, strconv.FormatFloat(value, 'f', -1, 64))
			}
			t.row(cells...)
		}
		text.WriteString(t.String() + "\n")
	}
	return text.String() + "Measured on: " + strings.Join(b.hardware, "; ") + ".\n"
}

// values returns what the benchmarks whose names match pattern gave in that unit.
func (b goBench) values(pattern, unit string) (all []float64) {
	names := regexp.MustCompile(pattern)
	for _, row := range b.rows {
		if i := slices.Index(row.units, unit); i >= 0 && names.MatchString(row.name) {
			all = append(all, row.values[i])
		}
	}
	return all
}
