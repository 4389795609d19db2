package ir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `global tile 128 shared
func twice f32 -> f32 inline
b0:
	v0:f32 = param
	v1:f32 = fmul v0 2:f32
	return v1

kernel sum bytes=16,8 i64 block=32,1,1
b0:
	v0:ptr = param off=8
	v1:i64 = param aux=1
	jump ^b1
b1:
	v3:i64 = phi 0:i64 v5 ^b0 ^b1
	v6:bool = ltu v3 v1
	check v6 v3 v1 aux=7 "bounds // check"
	v8:f32 = load $tile
	v9:void = call @twice v8
	v10:f32 = result v9
	store v0 v10
	v5:i64 = add v3 1:i64
	v13:bool = lts v5 v1
	if v13 ^b1 ^b2
b2:
	return
`

// renumbered numbers the values of each function in the order in which they appear.
func renumbered(text string) string {
	var seen []string
	return regexp.MustCompile(`\bv\d+|\n\n`).ReplaceAllStringFunc(text, func(name string) string {
		if name == "\n\n" {
			seen = nil
			return name
		}
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return fmt.Sprint("v", slices.Index(seen, name))
	})
}

func TestPrintWritesWhatParseReads(t *testing.T) {
	f, err := Parse(sample)
	require.NoError(t, err)
	for _, g := range f.Reachable() {
		for v := range g.Values() {
			v.Pos = nil
		}
	}
	assert.Equal(t, renumbered(sample), renumbered("global tile 128 shared\n"+Print(f)))
}

func TestBadFunctionsAreRefused(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"x = add 1 2:i32; return", "mixes i64 and i32"},
		{"x = fadd 1 2; return", "cannot take or give i64"},
		{"x = add 1; return", "want 2 operands"},
		{"x = shl 1 2; return", "have i64, want i32"},
		{"x:i64 = trunc 1:i32; return", "do not fit"},
		{"x:i32 = param; return", "do not fit"},
		{"return 1", "do not fit"},
		{"x = add 1 2", "no terminator"},
		{"jump ^nowhere", "no terminator"},
		{"jump ^entry", "a jump to the entry"},
		{"return; return", "a terminator must be last"},
		{"x:i64 = add y 1; y = add 1 1; return", "does not dominate"},
		{"x:i64 = add y 1; return", "not in the function"},
		{"if 1:bool ^a ^b; a:; x = add 1 2; jump ^b; b:; y = add x x; return", "does not dominate"},
		{"if 1:bool ^a ^b; a:; jump ^b; b:; x:i64 = phi 1 ^a; return", "one operand for each"},
		{"jump ^a; a:; y = add 1 1; x:i64 = phi 1 ^entry; return", "phis must be first"},
		{"x = load 0:ptr; return", "needs a type"},
		{"x = add 1 1; x = add 1 1; return", "defined twice"},
		{"call @g; return", "not defined"},
		{"frobnicate", "unknown operation"},
	} {
		_, err := Parse("func f i64\nentry:\n" + strings.ReplaceAll(c.body, ";", "\n"))
		assert.ErrorContains(t, err, c.want, c.body)
	}
}

func TestDominators(t *testing.T) {
	// b and c enter each other, so neither dominates the other.
	f, err := Parse("func f\ne:\nif 1:bool ^b ^c\nb:\njump ^c\nc:\nif 1:bool ^b ^d\nd:\nreturn")
	require.NoError(t, err)
	dom, parents := f.Dominators(), map[int]int{}
	for _, b := range f.Blocks[1:] {
		parents[b.ID] = dom.Parent(b).ID
		assert.True(t, dom.Dominates(dom.Parent(b), b))
		assert.False(t, dom.Dominates(b, dom.Parent(b)))
	}
	assert.Equal(t, map[int]int{1: 0, 2: 0, 3: 2}, parents)
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("func f\ne:\njump ^a\na:\nx:i64 = phi 1 ^e ^a\njump ^a")
	f.Add("func f\ne:\nx:i64 = result x aux=-1\ny:i32 = threadidx aux=9\nreturn")
	f.Fuzz(func(t *testing.T, text string) {
		if fn, err := Parse(text); err == nil {
			assert.NotEmpty(t, Print(fn))
		}
	})
}
