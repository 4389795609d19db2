package syntax

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func linkTexts(t *testing.T, texts ...string) (*Module, error) {
	t.Helper()
	var modules []*Module
	for _, text := range texts {
		modules = append(modules, mustParse(t, header+text))
	}
	linked, err := Link(modules...)
	for i, text := range texts {
		require.Equal(t, mustParse(t, header+text), modules[i], "Link changed an input")
	}
	return linked, err
}

func TestLinkKeepsOneDefinitionOfEachName(t *testing.T) {
	for name, c := range map[string]struct {
		texts []string
		want  []Variable
	}{
		"extern, then visible": {[]string{".extern .global .b8 x[];", ".visible .global .b8 x[2];"}, []Variable{{"x", "global", 2, 1}}},
		"the first weak":       {[]string{".weak .global .b8 x[1];", ".weak .global .b8 x[2];"}, []Variable{{"x", "global", 1, 1}}},
		"visible over weak":    {[]string{".weak .global .b8 x[1];", ".visible .global .b8 x[2];"}, []Variable{{"x", "global", 2, 1}}},
		"the largest common":   {[]string{".common .global .b8 x[1];", ".common .global .b8 x[3];"}, []Variable{{"x", "global", 3, 1}}},
		"two private": {
			[]string{".global .b8 x[1];", ".const .b8 x[2];"},
			[]Variable{{"x", "global", 1, 1}, {"x#2", "const", 2, 1}},
		},
		"private and visible": {
			[]string{".global .b8 x[1];", ".visible .global .b8 x[2];"},
			[]Variable{{"x#1", "global", 1, 1}, {"x", "global", 2, 1}},
		},
		"undefined but unused": {[]string{".extern .global .b8 x; .extern .func f();"}, nil},
		"left to the driver": {
			[]string{".extern .shared .b8 s[]; .extern .func vprintf(); .entry k() { call vprintf; ld.u8 r, [s]; }"}, nil,
		},
	} {
		linked, err := linkTexts(t, c.texts...)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, linked.Outline().Variables, name)
	}
}

func TestLinkErrors(t *testing.T) {
	for want, texts := range map[string][]string{
		"there is nothing to link": nil,
		"f is defined twice: in input 1, PTX line 2, and in input 2, PTX line 3": {".visible .func f() {}", "\n.visible .func f() {}"},
		"x is a function in input 1, PTX line 2, but a .global variable in input 2, PTX line 2": {
			".extern .func x();", ".visible .global .b8 x;",
		},
		"the function f is undefined, and input 2 uses it\nthe .global variable x is undefined, and input 2 uses it": {
			".func f() {}", ".extern .func f(); .extern .global .b8 x; .global .u64 p = x; .entry k() { call f; }",
		},
		"input 2 has 32-bit addresses, but input 1 has 64-bit ones": {"", ".address_size 32"},
	} {
		_, err := linkTexts(t, texts...)
		assert.EqualError(t, err, want)
	}
}

func TestLinkKeepsSourceLinesAndTakesTheNewestTarget(t *testing.T) {
	linked, err := Link(mustParse(t, header+`.file 1 "first.cu"`), mustParse(t, string(sample)))
	require.NoError(t, err)
	assert.Equal(t, "sm_80", linked.Target)
	load := instructionsOf(linked.Functions[2].Body)[1]
	assert.Equal(t, []string{"warp.cuh", "scan.cu"}, []string{linked.Files[load.Location.File], linked.Files[load.Location.InlinedAt.File]})
	assert.Equal(t, 31, load.Line)
}
