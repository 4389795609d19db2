package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
	"github.com/purecuda/purecuda/internal/optable"
)

// A peer is a column of peers.csv.
type peer struct{ column, title, colour string }

var peers = []peer{
	{"torch", "PyTorch", "#999999"},
	{"compile", "torch.compile", "#e69f00"},
	{"jax", "JAX", "#cc79a7"},
	{"cublas", "cuBLAS", "#009e73"},
}

// figures holds a file's numbers by case and column. What was not measured is 0.
type figures map[string]map[string]float64

// of returns the results of those cases.
func (f figures) of(all []optable.Case) []results.Result {
	list := make([]results.Result, len(all))
	for i, c := range all {
		list[i] = f.result(c.Name)
	}
	return list
}

func (f figures) result(name string) results.Result {
	return results.Result{Name: name, Micros: f[name]["micros"], Floor: f[name]["floor"]}
}

// A run is all that bench/run.sh measured.
type run struct {
	machine struct {
		Go     string
		Driver struct{ CUDA string }
		GPUs   []struct{ Name string }
		Cores  int `json:"cpu_cores"`
	}
	table, more, random                    []optable.Case
	gpu, sweep, tenth, tenfold, cpu, peers figures
	goBenches                              map[string]goBench
}

func (r *run) card() string { return r.machine.GPUs[0].Name }

// load reads a run. A file of figures may be missing or incomplete.
func load(dir string) (*run, error) {
	r := &run{goBenches: map[string]goBench{}}
	if err := cmp.Or(r.loadMachine(filepath.Join(dir, "info.json")), r.loadCases(filepath.Join(dir, "sweep-cases.csv"))); err != nil {
		return nil, err
	}
	for name, into := range map[string]*figures{
		"table": &r.gpu, "sweep": &r.sweep, "tenth": &r.tenth, "tenfold": &r.tenfold, "cpu": &r.cpu, "peers": &r.peers,
	} {
		var err error
		path := filepath.Join(dir, name+".csv")
		if *into, err = loadFigures(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, part := range goParts {
		var err error
		if r.goBenches[part], err = loadGoBench(filepath.Join(dir, part+".txt")); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *run) loadMachine(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &r.machine); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(r.machine.GPUs) == 0 {
		return fmt.Errorf("%s: the machine had no GPU", path)
	}
	return nil
}

func (r *run) loadCases(sweepPath string) error {
	table, tableErr := cases.Table()
	all, allErr := cases.Builtin()
	data, err := os.ReadFile(sweepPath)
	if err := cmp.Or(tableErr, allErr, err); err != nil {
		return err
	}
	sweep, err := cases.Read(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", sweepPath, err)
	}
	r.table, r.more, r.random = table, all[len(table):], sweep.Cases
	return nil
}

func loadFigures(path string) (figures, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return figures{}, nil
	}
	if err != nil {
		return nil, err
	}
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
