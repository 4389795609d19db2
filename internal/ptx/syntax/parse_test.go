package syntax

import (
	"bytes"
	_ "embed"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/sample.ptx
var sample []byte

// header takes the first line, so that the text after it starts on line 2.
const header = ".version 8.1 .target sm_60 .address_size 64\n"

func mustParse(t testing.TB, text string) *Module {
	t.Helper()
	m, err := Parse([]byte(text))
	require.NoError(t, err)
	return m
}

// instructionsOf lists a block's instructions, with those of the blocks within it.
func instructionsOf(b *Block) (all []*Instruction) {
	for _, s := range b.Statements {
		switch s := s.(type) {
		case *Block:
			all = append(all, instructionsOf(s)...)
		case *Instruction:
			all = append(all, s)
		}
	}
	return all
}

func integer(n int64) Constant { return Constant{Signed, uint64(n)} }

func TestOutline(t *testing.T) {
	want := &Outline{
		Major: 8, Minor: 1, Target: "sm_80",
		Kernels: []Signature{{Name: "scan", MaxThreads: [3]int{256, 2, 1}, Params: []Param{
			{Name: "n", Type: "u32", Size: 4, Align: 4},
			{Name: "box", Type: "b8", Size: 24, Align: 16, Offset: 16, Array: true},
			{Name: "out", Type: "u64", Size: 8, Align: 8, Offset: 40},
		}}},
		Variables: []Variable{{"taps", "const", 12, 8}, {"second", "global", 8, 8}, {"bytes", "global", 3, 1}},
	}
	got, err := Scan(sample)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, want, mustParse(t, string(sample)).Outline())
	assert.Equal(t, 48, got.Kernels[0].ParamBytes())
}

func TestScanSkipsWhatItDoesNotKnow(t *testing.T) {
	text := []byte(header + `.novelty 3 { a b } .entry k(.param .shiny .u32 n) .tuned 7 { ? ? { "}" } }`)
	outline, err := Scan(text)
	require.NoError(t, err)
	assert.Equal(t, []Signature{{Name: "k", Params: []Param{{Name: "n", Type: "u32", Size: 4, Align: 4}}}}, outline.Kernels)
	_, err = Parse(text)
	assert.EqualError(t, err, `PTX line 2: want a directive, found ".novelty"`)
}

func TestInitialisers(t *testing.T) {
	v := mustParse(t, string(sample)).Variables
	assert.Equal(t, []Datum{{Value: integer(1)}, {Offset: 2, Value: integer(2)}, {Offset: 6, Value: integer(-3)}}, v[0].Init)
	assert.Equal(t, []Datum{{Value: integer(2), Symbol: "taps", Generic: true}}, v[1].Init)
	assert.Equal(t, []Datum{{Symbol: "taps", Mask: 0xFF}, {Offset: 1, Symbol: "taps", Mask: 0xFF00}, {Offset: 2, Value: integer(7)}}, v[2].Init)
}

func TestInstructions(t *testing.T) {
	m := mustParse(t, string(sample))
	code := instructionsOf(m.Functions[2].Body)
	require.Len(t, code, 5)
	assert.Equal(t, map[int]string{1: "scan.cu", 2: "warp.cuh"}, m.Files)
	assert.Equal(t, Operand{Name: "%tid", Selector: "x"}, code[0].Operands[1])
	assert.Equal(t, &Instruction{
		Guard: &Operand{Name: "%p1", Negated: true}, Op: "ld", Modifiers: []string{"global", "L1::evict_last", "v2", "u32"},
		Operands: []Operand{
			{Kind: Vector, Elements: []Operand{{Name: "%r1"}, {Name: "%r2"}}},
			{Kind: Address, Elements: []Operand{{Name: "%rd1", Value: integer(-8)}}},
		},
		Line: 31, Location: Location{2, 7, 1, &Location{File: 1, Line: 30, Column: 9}},
	}, code[1])
	assert.Equal(t, Operand{Kind: Pair, Elements: []Operand{{Name: "%r3"}, {Name: "%p1"}}}, code[2].Operands[0])
	assert.Equal(t, Operand{Kind: List, Elements: []Operand{{Name: "%r3"}}}, code[3].Operands[2])
}

func TestConstantExpressions(t *testing.T) {
	for text, want := range map[string]Constant{
		"42": integer(42), "0x1F": integer(31), "017": integer(15), "0b101": integer(5), "WARP_SZ": integer(32),
		"7U": {Unsigned, 7}, "0xFFFFFFFFFFFFFFFF": {Unsigned, math.MaxUint64},
		"0f3F800000": {Float32, 0x3f800000}, "-0F3F800000": {Float32, 0xbf800000}, "0d3FF8000000000000": fromFloat(1.5),
		"1.5e+3": fromFloat(1500), "1.0 / 4": fromFloat(0.25), "1.5 < 2": integer(1),
		"1 + 2 * 3": integer(7), "(1 + 2) * 3": integer(9), "10 - 3 - 2": integer(5), "1 << 4 | 3 & 1": integer(17),
		"-8 >> 1": integer(-4), "(.u64)-8 >> 62": {Unsigned, 3}, "-7 / 2": integer(-3), "7U / 2": {Unsigned, 3}, "7 % 4": {Unsigned, 3},
		"-1 < 0": integer(1), "-1 < 0U": integer(0), "!5 || 2 && 3": integer(1), "~0": {Unsigned, math.MaxUint64}, "0 ? 1 : 2": integer(2),
	} {
		assert.Equal(t, want, mustParse(t, header+".global .b64 x = "+text+";").Variables[0].Init[0].Value, text)
	}
}

func TestTextAsAFileOrAnEditorLeavesIt(t *testing.T) {
	text := string(sample)
	want, crlf := mustParse(t, text), strings.ReplaceAll(text, "\n", "\r\n")
	for name, variant := range map[string]string{
		"CRLF": crlf, "BOM": "\ufeff" + text, "NUL": text + "\x00junk", "no last newline": strings.TrimSpace(text), "all": "\ufeff" + crlf + "\x00",
	} {
		assert.Equal(t, want, mustParse(t, variant), name)
		outline, err := Scan([]byte(variant))
		require.NoError(t, err, name)
		assert.Equal(t, want.Outline(), outline, name)
	}
}

func TestMalformedText(t *testing.T) {
	deep := func(open string) string { return strings.Repeat(open, 100000) }
	for text, want := range map[string]string{
		"":                      `PTX line 1: want ".version", found the end of the text`,
		"\xff\xfe.\x00v\x00":    "PTX line 1: the text is UTF-16; save it as UTF-8",
		"\n.version eight":      `PTX line 2: want a version such as 8.1, found "eight"`,
		".version 8.1":          "PTX line 1: want a .target directive, found the end of the text",
		header + "/* \n":        "PTX line 2: the comment is never closed",
		header + `.file 1 "a.c`: "PTX line 2: the string is never closed",

		header + ".entry k() {\nret;":                `PTX line 3: the "{" on line 2 is never closed`,
		header + ".entry k()":                        `PTX line 2: want "{", found the end of the text`,
		header + ".entry k(.u32 n) {}":               `PTX line 2: want a state space and a type, found "n"`,
		header + ".entry k() {\nmov.u32 a, 1\nret;}": `PTX line 4: want ";", found "ret"`,
		header + ".entry k() { ld.u32 a, [b; }":      `PTX line 2: want "]", found ";"`,

		header + ".global .u33 x;":                        `PTX line 2: unexpected ".u33" in a declaration`,
		header + ".global .align 3 .u32 x;":               "PTX line 2: alignment 3 is not a power of two",
		header + ".global .u32 x = 1 / 0;":                "PTX line 2: division by zero",
		header + ".global .u32 x = 0f123;":                `PTX line 2: want a number, found "0f123"`,
		header + ".global .u64 x = 99999999999999999999;": `PTX line 2: want a number, found "99999999999999999999"`,
		header + ".global .u32 x[1] = {1, 2};":            "PTX line 2: too many values for x",
		header + ".shared .u32 x = 1;":                    "PTX line 2: a .shared variable cannot have an initialiser",

		header + ".global .u64 x[1 << 39][1 << 39];":         "PTX line 2: x is larger than 1099511627776 bytes",
		header + ".global .align 0x80000000 .u32 x;":         "PTX line 2: an alignment must be an integer from 0 to 1073741824",
		header + ".entry k() { .reg .b32 r<99999999>; }":     "PTX line 2: a register count must be an integer from 0 to 16777216",
		header + ".global .u8 x" + deep("[1]"):               "PTX line 2: x has more than 64 dimensions",
		header + ".entry k() " + deep("{"):                   "PTX line 2: nested more than 64 deep",
		header + ".entry k() { mov.u32 a, " + deep("["):      "PTX line 2: nested more than 64 deep",
		header + ".global .u32 x = " + deep("(") + deep("-"): "PTX line 2: nested more than 64 deep",
	} {
		_, err := Parse([]byte(text))
		assert.EqualError(t, err, want, "%.80q", text)
	}
}

func TestOversizedTextIsRefused(t *testing.T) {
	_, err := Parse(make([]byte, MaxSourceBytes+1))
	assert.ErrorContains(t, err, "more than the limit of 67108864")
}

func TestTruncatedKernelIsAnErrorOnItsLastLine(t *testing.T) {
	for end := bytes.Index(sample, []byte(".entry")) + 1; end <= bytes.Index(sample, []byte("}\n\n.section")); end++ {
		text := sample[:end]
		_, err := Parse(text)
		var failure *Error
		require.ErrorAs(t, err, &failure, "%s", text)
		assert.InDelta(t, bytes.Count(bytes.TrimSpace(text), []byte("\n"))+1, failure.Line, 1, err) // 1 for the long comment
	}
}

// FuzzParse checks that errors have a line of the text, and that Scan and Link
// agree with Parse on whatever it accepts.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add([]byte(header + ".global .f32 x[][2] = {{1 ? 2.5 : (.s64)3}}; .func f() { t: .branchtargets a; p: .callprototype _ (); } .alias g, f;"))
	f.Fuzz(func(t *testing.T, text []byte) {
		outline, scanErr := Scan(text)
		m, err := Parse(text)
		if err != nil {
			var failure *Error
			require.ErrorAs(t, err, &failure)
			require.Positive(t, failure.Line)
			require.LessOrEqual(t, failure.Line, bytes.Count(text, []byte("\n"))+1)
			return
		}
		require.NoError(t, scanErr)
		require.Equal(t, m.Outline(), outline)
		if linked, err := Link(m); err == nil {
			require.Equal(t, outline.Kernels, linked.Outline().Kernels)
		}
	})
}
