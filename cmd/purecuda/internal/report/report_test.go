package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// partial is a made-up run that was cut short.
func partial(t *testing.T) *run {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"info.json": {Data: []byte(`{"gpus": [{"name": "A & B"}]}`)},
		"table.csv": {Data: []byte("name,micros,floor,ratio\npad-odd,200,100,2\nlift-4,50,100,0.5\nsplit-16,,,\nbitreverse-4,100,100,1\n" +
			"uploadrows-pinned,900,100,9\nsort-u32,600,50,12\n")},
		"peers.csv":               {Data: []byte("name,torch,compile,jax,cublas\npad-odd,800,160,400,\nbitreverse-4,1000,,,\n")},
		"cub.csv":                 {Data: []byte("name,cub\nsort-u32,500\n")},
		"table-16.csv":            {Data: []byte("name,micros,floor,ratio\nsort-u32,30,5,6\n")},
		"cub-16.csv":              {Data: []byte("name,cub\nsort-u32,60\n")},
		"sweep-large-1.cases.csv": {Data: []byte("name,op,elem,rows,cols,dstgap\nx,copy,3,5,7,1\nz,fill,1,1,1\n")},
		"sweep-large-1.csv":       {Data: []byte("name,micros,floor,ratio\nx,40,10,4\nz,,,\n")},
		"sweep-large-2.cases.csv": {Data: []byte("name,op,elem,rows,cols\nx,copy,1,1,1\n")},
		"sweep-large-2.csv":       {Data: []byte("name,micros,floor,ratio\nx,10,10,1\n")},
		"gonum.txt":               {Data: []byte("cpu: C\nBenchmarkT/all-cores/2x2-16 \t3\t7 x-gonum\nBenchmarkT/all-cores/3x3-16 3 2.5 x-gonum\nPASS\n")},
		"launch.txt":              {Data: []byte("BenchmarkGenerated 1 1.122 Go/C\nBenchmarkEightStreams 1 1.014 Go/C\n")},
		"gaps.txt":                {Data: []byte("BenchmarkPartialSectors/seed=1/x-16 3 1.5 bound/floor\n")},
		"cpu.csv":                 {},
	}))
	r, err := load(dir)
	require.NoError(t, err)
	return r
}

func TestSections(t *testing.T) {
	sections := partial(t).sections()
	for name, lines := range map[string][]string{
		"headline": {
			"**1.20 times** as long as CUB's (1 cases;", "**1.00 times** as long as a plain device copy (3 of ",
			"**2.00 times** (2 of 3 cases; median 2.50, worst 4.00)",
		},
		"layout": {
			"| those that a peer has | 2 | 1.41 | 1.50 | 2.00 |\n| the fastest peer on each of them | 2 | 4.00 | 5.80 | 10.00 |",
			"| those without bit reversal | 1 | 2.00 | 2.00 | 2.00 |\n| the fastest peer on each of them | 1 | 1.60 |",
			"with gaps | 1 | 4.00 | 4.00 | 4.00 |\n| a kernel that only reads and writes their bytes | 1 | 1.50 |",
			"| dense selections among the others | 0 | – | – | – |\n| the remaining ones | 1 of 2 | 1.00 |",
			"| at a tenth of the size | 0 of 31 | – | – | – |",
		},
		"layout-goals": {
			"| Time over the fastest peer's | pad-odd | ≤ 1.02 | **1.25** |",
			"| The layout table, geometric mean |  | ≤ 1.05 | 1, 28 without a figure |",
			"| Random shapes, percent within 1.5 |  | ≥ 95 | **50**, 1 without a figure |",
			"| The layout table on the CPU |  | ≤ 3 | – |",
		},
		"algorithm-goals": {"| `Sort`, `SortPairs` | CUB | ≤ 1.1 | 0.5 | – | **1.2** |"},
		"cpu-goals":       {"gonum's | all-cores/3x3 | ≥ 3 | **2.5** |"},
		"call-goals":      {"C's launch |  | ≤ 1.12 | **1.122** |", "eight C threads |  | ≤ 1.11 | 1.01 |"},
		"search":          {"not measured"},
	} {
		for _, line := range lines {
			assert.Contains(t, sections[name], line)
		}
	}
}

func TestChart(t *testing.T) {
	var svg struct {
		Marks []struct {
			X float64 `xml:"cx,attr"`
		} `xml:"circle"`
	}
	require.NoError(t, xml.Unmarshal([]byte(partial(t).charts()["layout.svg"].svg()), &svg))
	const legend, doubling = 5, (chartWidth - left - right) / 6.0
	require.Len(t, svg.Marks, legend+7)
	for i, doublings := range []float64{3, 1.678, 4, 2, 0, 4.322, 1} { // from 0.5 to 4, 1.6, 8, 2, 0.5, 10 and 1
		assert.InDelta(t, left+doublings*doubling, svg.Marks[legend+i].X, 0.1)
	}
}

func TestFillIn(t *testing.T) {
	const text = "a\n<!-- report: x -->\nold\n<!-- end -->\nb\n"
	got, err := fillIn(text, map[string]string{"x": "$1\n"})
	require.NoError(t, err)
	assert.Equal(t, "a\n<!-- report: x -->\n$1\n<!-- end -->\nb\n", got)
	_, err = fillIn(text, nil)
	assert.ErrorContains(t, err, `no section "x"`)
}

func TestDocsShowTheCommittedResults(t *testing.T) {
	files, err := render(filepath.Join("..", "..", "..", ".."))
	require.NoError(t, err)
	for path, want := range files {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got), "run: go run ./cmd/purecuda/internal/report")
	}
}
