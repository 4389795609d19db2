package opt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func parse(t *testing.T, text string) *ir.Func {
	t.Helper()
	f, err := ir.Parse(strings.ReplaceAll(text, ";", "\n"))
	require.NoError(t, err)
	return f
}

func countOps(kernel *ir.Func, ops map[string]int) map[string]int {
	counts := map[string]int{}
	for op := range ops {
		counts[op] = 0
		for _, f := range kernel.Reachable() {
			for v := range f.Values() {
				if v.Op.String() == op {
					counts[op]++
				}
			}
		}
	}
	return counts
}

// Most cases start with these: a slice p of n words, another slice q of m, and an int k.
const (
	params = "ptr i64 ptr i64 i64"
	inputs = "p:ptr = param; n:i64 = param aux=1; q:ptr = param aux=2; m:i64 = param aux=3; k:i64 = param aux=4; "
	kernel = "kernel k " + params + " block=256,1,1; e:; " + inputs + "extent p n aux=4; extent q m aux=4; "
)

// loopTo returns a loop of i from 0 to a limit, around body.
func loopTo(limit, body string) string {
	return "jump ^h; h:; i:i64 = phi 0 next ^e ^l; more = lts i " + limit + "; if more ^b ^done; b:; " + body + "; jump ^l; l:; next = add i 1; jump ^h; done:; "
}

// element names the address of a word of a slice, after its bounds check.
func element(name, slice, length, index string) string {
	return fmt.Sprintf("ok%[1]s = ltu %[4]s %[3]s; check ok%[1]s %[4]s \"bounds check\"; o%[1]s = mul %[4]s 4; %[1]s = addptr %[2]s o%[1]s; ", name, slice, length, index)
}

// forKernel returns a `for` kernel of index i around body.
func forKernel(body string) string {
	return "func body i64 ptr i64 ptr i64 indices=1; e:; i:i64 = param; p:ptr = param aux=1; n:i64 = param aux=2; q:ptr = param aux=3; m:i64 = param aux=4; " +
		body + "; return; " + kernel + "for @body k p n q m; return"
}

// Each case says how many of some instructions remain. With a pass named, they must not without it.
// Without one, the case shows something that no pass may do. testdata/loops checks that results are right.
func TestInstructions(t *testing.T) {
	type ops = map[string]int
	for _, c := range []struct {
		name, pass, text string
		want             ops
		small            bool
	}{
		{name: "sums of constants", pass: "fold", text: kernel + "a = add k 1; b = add a 2; c = sub b k; store p c; return", want: ops{"add": 0, "sub": 0}},
		{name: "conditional subtraction", pass: "select", want: ops{"minu": 1, "if": 0}, text: kernel +
			"s:i32 = load p; c = leu 97:i32 s; if c ^t ^j; t:; d = sub s 97:i32; jump ^j; j:; r:i32 = phi s d ^e ^t; store p r; return"},
		{name: "branch to a panic", pass: "cfg", want: ops{"check": 1, "if": 0}, text: kernel +
			"c = lts k 0; if c ^bad ^good; bad:; check 0:bool k; unreachable; good:; store p k; return"},
		{name: "second load", pass: "cse", text: kernel + "a:i32 = load p; store q a; b:i32 = load q; c = add a b; store p c; return", want: ops{"load": 1}},
		{name: "arguments may overlap", text: kernel + "a:i32 = load p; store q 1:i32; b:i32 = load p; c = add a b; store p c; return", want: ops{"load": 2}},
		{name: "a barrier shows others' writes", text: kernel + "a:i32 = load p; barrier; b:i32 = load p; c = add a b; store q c; return", want: ops{"load": 2}},
		{name: "copied array", pass: "expand", text: kernel + "a = alloca aux=400 off=4; move a p 400 aux=4; x:f32 = load a; store q x; return", want: ops{"alloca": 0, "load": 1}},
		{name: "variable", pass: "promote", text: kernel + "a = alloca aux=8 off=8; store a k; x:i32 = load a; store q x; return", want: ops{"alloca": 0}},
		{name: "array in a constant loop", pass: "unroll", want: ops{"alloca": 0, "phi": 0}, text: kernel + "a = alloca aux=64 off=8; " +
			loopTo("8", "o = mul i 8; at = addptr a o; store at k") + "x:i64 = load a; store p x; return"},
		{name: "constant loop with two ways in", pass: "unroll", want: ops{"alloca": 0, "phi": 0}, text: kernel + "a = alloca aux=64 off=8; " +
			"c = lts k 0; if c ^t ^l; t:; barrier; jump ^l; l:; i:i64 = phi 0 0 j ^e ^t ^l; o = mul i 8; at = addptr a o; store at k; " +
			"j = add i 1; more = lts j 8; if more ^l ^done; done:; x:i64 = load a; store p x; return"},
		{name: "loop over a slice", pass: "prove", text: kernel + loopTo("n", element("a", "p", "n", "i")+"barrier; store a 0:i32") + "return", want: ops{"check": 0}},
		{name: "a sum may wrap", want: ops{"check": 1}, text: kernel + "c = les 0 k; check c; j = add k 1; d = lts 0 j; if d ^t ^u; t:; store p k; jump ^u; u:; return"},
		{name: "invariant load", pass: "licm", want: ops{"load": 1}, text: "global s 4096 shared; " + kernel +
			loopTo("k", "x:i32 = load q; o = mul i 4; a = addptr $s o; store a x") + "return"},
		{name: "affine index", pass: "version", want: ops{"check": 1, "store": 6}, text: kernel + loopTo("k", "j = mul i m; "+element("a", "p", "n", "j")+"store a 0:i32") + "return"},
		{name: "a barrier is never copied", want: ops{"barrier": 1}, text: kernel + loopTo("k", element("a", "p", "n", "i")+"store a 0:i32; barrier") + "return"},
		{name: "four at a time", pass: "unroll4", text: kernel + loopTo("n", "o = mul i 4; a = addptr p o; store a 0:i32") + "return", want: ops{"store": 5}},
		{name: "neighbours", pass: "merge", want: ops{"ltu": 2, "if": 1}, text: kernel + "j = add k 1; l = add k 2; " +
			element("a", "p", "n", "k") + element("b", "p", "n", "j") + element("c", "p", "n", "l") + "store a 0:i32; store b 0:i32; store c 0:i32; return"},
		{name: "product and sum", pass: "fma", text: kernel + "x:f32 = load p; y = fmul x x; z = fadd y x; store p z; return", want: ops{"fma": 1}},
		{name: "a conversion parts them", text: kernel + "x:f32 = load p; y = fmul x x; r = nofuse y; z = fadd r x; store p z; return", want: ops{"fma": 0}},
		{name: "product of halves", pass: "narrow", text: kernel + "x:i32 = load p; w:i64 = zeroext x; y = mul w w; store q y; return", want: ops{"mulwideu": 1, "mul": 0}},
		{name: "constant divisor", pass: "divide", text: kernel + "x = rems k 1000; store p x; return", want: ops{"rems": 0, "mulhis": 1}},
		{name: "variable divisor", pass: "shortdiv", text: kernel + "x = divs k n; y = rems k n; z = add x y; store p z; return", want: ops{"divs": 1, "divu": 1, "rems": 0}},
		{name: "stream", pass: "widen", want: ops{"loadvector": 1, "storevector": 1}, text: forKernel(element("a", "q", "m", "i") + "x:f32 = load a; " + element("b", "p", "n", "i") + "store b x")},
		{name: "stream of bytes", pass: "coalesce", want: ops{"loadvector": 1, "storevector": 1, "or": 0}, small: true, text: forKernel("a = addptr q i; x:i8 = load a; b = addptr p i; store b x")},
		{name: "one turn", pass: "oneturn", want: ops{"phi": 0}, small: true, text: forKernel("j = mul i i; " + element("a", "p", "n", "j") + "store a 0:i32")},
		{name: "pointers from callers", pass: "nonnil", want: ops{"check": 1}, text: "func f ptr ptr; e:; a:ptr = param; b:ptr = param aux=1; " +
			"x = nonnil a; check x; y = nonnil b; check y; " + strings.Repeat("fence; ", 1000) + "return; " + kernel + "r:ptr = load q; " + strings.Repeat("call @f p q; ", 4) + "call @f p r; return"},
		{name: "spaces", want: ops{"togeneric": 2}, text: "global s 8 shared; " + kernel + "c = lts k 0; a = select c p $s; store a k; store $s k; store q k; return"},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := func(disable ...string) map[string]int {
				res, err := Run(parse(t, c.text), Options{Disable: disable, Verify: true})
				require.NoError(t, err)
				if c.small {
					return countOps(res.Small, c.want)
				}
				return countOps(res.Kernel, c.want)
			}
			assert.Equal(t, c.want, run())
			if c.pass != "" {
				assert.NotEqual(t, c.want, run(c.pass))
			}
		})
	}
}

func TestSmallFormAsksOnlyForIndices(t *testing.T) {
	res, err := Run(parse(t, kernel+"h = xor k 5; j = and h 7; "+element("a", "p", "n", "j")+"store a 0:i32; return"), Options{})
	require.NoError(t, err)
	assert.Equal(t, []Word{{Param: 1, Clear: 1<<64 - 1<<31}}, res.SmallWords)
}

func TestRemarks(t *testing.T) {
	res, err := Run(parse(t, kernel+"a = alloca aux=4096 off=4; "+element("b", "a", "1024", "k")+"x:i32 = load b; "+
		loopTo("k", element("c", "p", "n", "i")+"store c x")+"return"), Options{})
	require.NoError(t, err)
	assert.Equal(t, "[{ir:12 bounds check} {ir:23 bounds check, made once before its loop}] [{ir:10 4096 bytes of local memory}]", fmt.Sprint(res.Checks, res.Locals))
}

// chain returns functions f0 to fn, of which each calls the one before it twice. f0 has about size instructions.
func chain(n, size int, attribute string) string {
	text := "func f0 i64 -> i64 " + attribute + "; e:; x0:i64 = param; "
	for i := range size {
		text += fmt.Sprintf("x%d = mul x%d x%[2]d; ", i+1, i)
	}
	text += fmt.Sprintf("return x%d; ", size)
	for i := range n {
		text += fmt.Sprintf("func f%d i64 -> i64 %s; e:; x:i64 = param; c = call @f%d x; y:i64 = result c; d = call @f%[3]d y; z:i64 = result d; return z; ", i+1, attribute, i)
	}
	return text + kernel + fmt.Sprintf("c = call @f%d k; r:i64 = result c; store p r; return", n)
}

func TestInliningIsBounded(t *testing.T) {
	sizeOf := func(text string) (functions, instructions int) {
		res, err := Run(parse(t, text), Options{})
		require.NoError(t, err)
		for _, f := range res.Kernel.Reachable() {
			functions, instructions = functions+1, instructions+size(f.Blocks)
		}
		return functions, instructions
	}
	functions, _ := sizeOf(chain(2, 300, ""))
	assert.Equal(t, 1, functions, "four copies are inlined")
	functions, _ = sizeOf(chain(5, 300, ""))
	assert.Equal(t, 2, functions, "thirty-two are not")
	_, instructions := sizeOf(chain(60, 1, ""))
	assert.Less(t, instructions, maxFunction/4, "2^60 calls")

	wide := "func wide inline; e:; " + strings.Repeat("fence; ", 1000) + "return; " + kernel + strings.Repeat("call @wide; ", maxFunction/1000) + "return"
	_, err := Run(parse(t, wide), Options{})
	var refused Refusals
	require.ErrorAs(t, err, &refused)
	assert.ErrorContains(t, refused, "more than 200000 instructions")
}

func TestOnlyOptionalPassesCanBeDisabled(t *testing.T) {
	for _, name := range []string{"inline", "nonsense"} {
		_, err := Run(parse(t, kernel+"return"), Options{Disable: []string{name}})
		assert.ErrorContains(t, err, "is not a pass that can be turned off")
	}
}
