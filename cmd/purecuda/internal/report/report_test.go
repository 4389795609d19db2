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
		"info.json":       {Data: []byte(`{"gpus": [{"name": "A & B"}]}`)},
		"table.csv":       {Data: []byte("name,micros,floor,ratio\npad-odd,200,100,2\nlift-4,50,100,0.5\nsplit-16,,,\ntransposeinplace-square,120,100,1.2\n")},
		"peers.csv":       {Data: []byte("name,copy,torch,compile,jax,cublas\npad-odd,90,800,160,400,\n")},
		"sweep-cases.csv": {Data: []byte("name,op,elem,rows,cols,dstgap\nx,copy,3,5,7,1\ny,copy,1,1,1\nz,fill,1,1,1\n")},
		"sweep.csv":       {Data: []byte("name,micros,floor,ratio\nx,30,10,3\ny,10,10,1\nz,,,\n")},
		"gonum.txt":       {Data: []byte("cpu: C\nBenchmarkT/2x2-16 \t3\t7 x-gonum\nBenchmarkT/3x3-16 3 2.5 x-gonum\nBenchmarkU 1 9 ms\nPASS\n")},
		"memory.txt":      {Data: []byte("BenchmarkPlainCopy 1 0.9 up/pinned\n")},
		"cpu.csv":         {},
	}))
	r, err := load(dir)
	require.NoError(t, err)
	return r
}

func TestSections(t *testing.T) {
	sections := partial(t).sections()
	for name, lines := range map[string][]string{
		"headline": {"**1.00 times** as long as a plain device copy (geometric mean of 2 of 31 cases; worst 2.00).\nOver 2 of 3 random shapes"},
		"table":    {"| pad-odd | 1000003x256, 4 B, a=1048576 | 2.00 | 200 | 100 | 800 | 160 | 400 | – |", "| split-16 | 4194304x16, 16 B, a=4 | – | – | – |"},
		"sweep":    {"--:|\n| z | 1x1, 1 B | failed | – | – |\n| x | 5x7, 3 B, dstgap=1 | 3.00 | 30 | 10 |\n| y |"},
		"scaling":  {"| a tenth | – | 0 | – | – | – |", "| the table's | pad-odd | 2 | 1.00 | 1.25 | 2.00 |"},
		"gonum":    {"| T/2x2 | 7 |\n| T/3x3 | 2.5 |\n\n| benchmark | ms |\n|---|--:|\n| U | 9 |\n\nMeasured on: C.\n"},
		"nccl":     {"Not measured."},
		"goals": {
			"| Layout table, geometric mean | open: 29 without a figure | ≤ 1.05 | 1.000 |",
			"| Time over that of the fastest peer, worst (pad-odd) | **missed** | ≤ 1.02 | 1.250 |",
			"| `TransposeInPlace`, square, worst (transposeinplace-square) | open: 2 without a figure | ≤ 1.3 | 1.200 |",
			"| Random shapes, worst (x) | **missed** | ≤ 2 | 3.000 |",
			"speed over pinned | met | ≥ 0.8 | 0.9 |",
			"| Layout table on the CPU | open: 31 without a figure | ≤ 3 | – |",
			"gonum's, worst | **missed** | ≥ 3 | 2.5 |",
			"eight C threads' | open: 1 without a figure | ≤ 1.11 | – |",
		},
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
	require.NoError(t, xml.Unmarshal([]byte(partial(t).chart()), &svg))
	const legend, doubling = 5, (chartWidth - left - right) / 6.0
	require.Len(t, svg.Marks, legend+5)
	for i, doublings := range []float64{4, 1.678, 3, 2, 0} { // from 0.5 to 8, 1.6, 4, 2 and 0.5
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
