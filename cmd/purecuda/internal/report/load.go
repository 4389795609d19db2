package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
)

// figures holds a file's numbers by case and column. What was not measured is 0.
type figures map[string]map[string]float64

// A run is all that bench/run.sh measured. Its maps have the parts of that script as keys.
type run struct {
	machine struct {
		Go     string
		Driver struct{ CUDA string }
		GPUs   []struct{ Name string }
		Cores  int `json:"cpu_cores"`
	}
	builtin, layoutTable []cases.Case
	sweeps               map[string][]cases.Case
	figures              map[string]figures
	goBenches            map[string]goBench
}

func (r *run) card() string { return r.machine.GPUs[0].Name }

// load reads a run. A file of figures may be missing or incomplete.
func load(dir string) (*run, error) {
	r := &run{sweeps: map[string][]cases.Case{}, figures: map[string]figures{}, goBenches: map[string]goBench{}}
	var builtinErr, tableErr error
	r.builtin, builtinErr = cases.Builtin()
	r.layoutTable, tableErr = cases.Table()
	files, err := os.ReadDir(dir)
	if err := cmp.Or(builtinErr, tableErr, err); err != nil {
		return nil, err
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		data, err := os.ReadFile(path)
		if err == nil && len(data) > 0 {
			err = r.add(file.Name(), data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(r.machine.GPUs) == 0 {
		return nil, fmt.Errorf("%s: info.json names no GPU", dir)
	}
	return r, nil
}

func (r *run) add(name string, data []byte) (err error) {
	switch part, kind, _ := strings.Cut(name, "."); kind {
	case "json":
		err = json.Unmarshal(data, &r.machine)
	case "cases.csv":
		var file cases.File
		file, err = cases.Read(bytes.NewReader(data))
		r.sweeps[part] = file.Cases
	case "csv":
		r.figures[part], err = parseFigures(data)
	case "txt":
		r.goBenches[part], err = parseGoBench(string(data))
	}
	return err
}

func parseFigures(data []byte) (figures, error) {
	table, err := sheet.Read(bytes.NewReader(data), "name")
	if err != nil {
		return nil, err
	}
	f := figures{}
	for _, row := range table.Rows {
		numbers := map[string]float64{}
		for _, column := range table.Columns {
			if cell := row.Cell(column); column != "name" && cell != "" {
				if numbers[column], err = strconv.ParseFloat(cell, 64); err != nil {
					return nil, fmt.Errorf("line %d: %w", row.Line, err)
				}
			}
		}
		f[row.Cell("name")] = numbers
	}
	return f, nil
}
