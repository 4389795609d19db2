package codegen_test

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/compiler/codegen"
	"github.com/purecuda/purecuda/internal/compiler/ir"
	"github.com/purecuda/purecuda/internal/compiler/opt"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// An operation is IR that makes the I64 r from the I64s x and y, and the same in Go.
type operation struct {
	text string
	want func(x, y uint64) uint64
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func integerOperations[S int8 | int16 | int32 | int64, U uint8 | uint16 | uint32 | uint64](t ir.Type) (list []operation) {
	add := func(text string, want func(a, b U) U) {
		in, out := "a:%[1]v = trunc x; b:%[1]v = trunc y", "zeroext"
		if t == ir.I64 {
			in, out = "a:%[1]v = bitcast x; b:%[1]v = bitcast y", "bitcast"
		}
		list = append(list, operation{
			fmt.Sprintf(in+"; n:i32 = trunc y; d = maxu b 1:%[1]v; "+text+"; r:i64 = "+out+" c", t),
			func(x, y uint64) uint64 { return uint64(want(U(x), U(y))) },
		})
	}
	for text, want := range map[string]func(a, b U) U{
		"add a b": func(a, b U) U { return a + b }, "sub a b": func(a, b U) U { return a - b }, "mul a b": func(a, b U) U { return a * b },
		"divs a d": func(a, b U) U { return U(S(a) / S(max(b, 1))) }, "divu a d": func(a, b U) U { return a / max(b, 1) },
		"rems a d": func(a, b U) U { return U(S(a) % S(max(b, 1))) }, "remu a d": func(a, b U) U { return a % max(b, 1) },
		"and a b": func(a, b U) U { return a & b }, "or a b": func(a, b U) U { return a | b }, "xor a b": func(a, b U) U { return a ^ b },
		"neg a": func(a, _ U) U { return -a }, "not a": func(a, _ U) U { return ^a },
		"mins a b": func(a, b U) U { return U(min(S(a), S(b))) }, "minu a b": func(a, b U) U { return min(a, b) },
		"maxs a b": func(a, b U) U { return U(max(S(a), S(b))) }, "maxu a b": func(a, b U) U { return max(a, b) },
	} {
		add("c = "+text, want)
	}
	for text, want := range map[string]func(a, b U) bool{
		"eq": func(a, b U) bool { return a == b }, "ne": func(a, b U) bool { return a != b },
		"lts": func(a, b U) bool { return S(a) < S(b) }, "les": func(a, b U) bool { return S(a) <= S(b) },
		"ltu": func(a, b U) bool { return a < b }, "leu": func(a, b U) bool { return a <= b },
	} {
		add("p = "+text+" a b; c:%[1]v = zeroext p", func(a, b U) U { return U(bit(want(a, b))) })
	}
	const count = "m = and n 127:i32; c = "
	add(count+"shl a m", func(a, b U) U { return a << (b & 127) })
	add(count+"shru a m", func(a, b U) U { return a >> (b & 127) })
	add(count+"shrs a m", func(a, b U) U { return U(S(a) >> (b & 127)) })
	add("f:f32 = stof a; g = fmul f 0.25:f32; c:%[1]v = ftos g", func(a, _ U) U { return U(S(float32(S(a)) / 4)) })
	add("f:f64 = utof a; g = fmul f 0.25:f64; c:%[1]v = ftou g", func(a, _ U) U { return U(float64(a) / 4) })
	return list
}

func operations() []operation {
	const low = "a:i32 = trunc x; b:i32 = trunc y; "
	const floats = "f:f64 = stof x; h:f64 = stof y; g = fdiv h 7:f64; "
	onFloats := func(text string, want func(f, g float64) float64) operation {
		return operation{floats + "c = " + text + "; r:i64 = bitcast c", func(x, y uint64) uint64 { return math.Float64bits(want(float64(int64(x)), float64(int64(y))/7)) }}
	}
	list := []operation{
		{"r = mulhiu x y", func(x, y uint64) uint64 { hi, _ := bits.Mul64(x, y); return hi }},
		{low + "c = mulhis a b; r:i64 = signext c", func(x, y uint64) uint64 { return uint64(int64(int32(x)) * int64(int32(y)) >> 32) }},
		{low + "r = mulwides a b", func(x, y uint64) uint64 { return uint64(int64(int32(x)) * int64(int32(y))) }},
		{low + "r = mulwideu a b", func(x, y uint64) uint64 { return uint64(uint32(x)) * uint64(uint32(y)) }},
		{low + "r = rotl x b", func(x, y uint64) uint64 { return bits.RotateLeft64(x, int(y&63)) }},
		{"r = rotl x 7:i32", func(x, _ uint64) uint64 { return bits.RotateLeft64(x, 7) }},
		{"r = rotl x -7:i32", func(x, _ uint64) uint64 { return bits.RotateLeft64(x, -7) }},
		{low + "c = rotl a b; r:i64 = zeroext c", func(x, y uint64) uint64 { return uint64(bits.RotateLeft32(uint32(x), int(y&31))) }},
		{low + "c = permute a b 0x0123:i32; r:i64 = zeroext c", func(x, _ uint64) uint64 { return uint64(bits.ReverseBytes32(uint32(x))) }},
		{"c = popcount x; r:i64 = zeroext c", func(x, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }},
		{"c = leadingzeros x; r:i64 = zeroext c", func(x, _ uint64) uint64 { return uint64(bits.LeadingZeros64(x)) }},
		{"r = reversebits x", func(x, _ uint64) uint64 { return bits.Reverse64(x) }},
		{ // Two chains take turns, so each must put its carry back in the condition code.
			"s = addcarry x y 0; sc:i64 = result s aux=1; d = subborrow x y 0; dc:i64 = result d aux=1; t = addcarry y y sc; tc:i64 = result t aux=1; " +
				"u = addcarry x x tc; u0:i64 = result u; e = subborrow u0 y dc; e0:i64 = result e; ec:i64 = result e aux=1; r = xor e0 ec",
			func(x, y uint64) uint64 {
				_, carry := bits.Add64(x, y, 0)
				_, borrow := bits.Sub64(x, y, 0)
				_, carry = bits.Add64(y, y, carry)
				difference, borrow := bits.Sub64(x+x+carry, y, borrow)
				return difference ^ borrow
			},
		},
		{ // An atomic on the thread's own memory, through a pointer that may be generic.
			"own = alloca aux=8 off=8; store own x; store out x; p = ltu x y; q = select p own out; o = atomicmaxs q y; o2 = atomiccas q y 5; o3 = atomicadd own 0; r:i64 = load q",
			func(x, y uint64) uint64 { return [2]uint64{x, 5}[bit(int64(y) >= int64(x))] },
		},
		onFloats("fmin f g", math.Min), onFloats("fmax f g", math.Max),
		{"f:f64 = bitcast x; g:f64 = bitcast y; c = fmaxnum f g; p = feq c f; r:i64 = zeroext p", func(x, y uint64) uint64 {
			f, g := math.Float64frombits(x), math.Float64frombits(y)
			return bit(f >= g || !math.IsNaN(f) && math.IsNaN(g))
		}},
		onFloats("fma f g g", func(f, g float64) float64 { return math.FMA(f, g, g) }),
		onFloats("floor g", func(_, g float64) float64 { return math.Floor(g) }),
		onFloats("ceil g", func(_, g float64) float64 { return math.Ceil(g) }),
		onFloats("ftrunc g", func(_, g float64) float64 { return math.Trunc(g) }),
		onFloats("roundeven g", func(_, g float64) float64 { return math.RoundToEven(g) }),
		{low + "f:f32 = bitcast a; g:f32 = bitcast b; c = fmax f g; p = fne c c; r:i64 = zeroext p", func(x, y uint64) uint64 {
			return bit(math.IsNaN(float64(max(math.Float32frombits(uint32(x)), math.Float32frombits(uint32(y))))))
		}},
	}
	list = append(list, integerOperations[int8, uint8](ir.I8)...)
	list = append(list, integerOperations[int16, uint16](ir.I16)...)
	list = append(list, integerOperations[int32, uint32](ir.I32)...)
	return append(list, integerOperations[int64, uint64](ir.I64)...)
}

var edges = []uint64{0, 1, 7, 8, 33, 64, 0x80, 0xff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff, 1 << 63, 1<<63 - 1, 1<<64 - 1, 0x9e3779b97f4a7c15}

func compile(t *testing.T, text string, arch int, disable ...string) (*ir.Func, *codegen.Output) {
	t.Helper()
	res, err := opt.Run(Must(ir.Parse(strings.ReplaceAll(text, ";", "\n"))), opt.Options{Disable: disable, Verify: true})
	require.NoError(t, err)
	return res.Kernel, Must(codegen.Emit(res.Kernel, codegen.Options{Arch: arch}))
}

func TestOperationsOnDevice(t *testing.T) {
	const prologue = "kernel k ptr; e:; base:ptr = param; i = threadidx; j:i64 = zeroext i; at = mul j 16; out = addptr base at; " +
		"second = addptr out 8; x:i64 = load out; y:i64 = load second; "
	var pairs []uint64
	for _, x := range edges {
		for _, y := range edges {
			pairs = append(pairs, x, y)
		}
	}
	for name, open := range map[string]func(testing.TB) *driver.Device{
		"emu": func(tb testing.TB) *driver.Device { return drivertest.NewGPU(tb) }, "cuda": drivertest.RealGPU,
	} {
		t.Run(name, func(t *testing.T) {
			dev := open(t)
			s := Stream(t, dev)
			memory := Alloc[uint64](t, s, len(pairs))
			for _, op := range operations() {
				_, out := compile(t, prologue+op.text+"; store out r; return", 0, opt.Optional()...)
				module := Must(dev.LoadModule([]byte(out.PTX)))
				require.NoError(t, memory.CopyFrom(s, pairs))
				require.NoError(t, Must(module.Kernel("k")).Launch(s, driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: len(pairs) / 2}}, memory))
				got := Must(memory.Download(s))
				for i := 0; i < len(got); i += 2 {
					if want := op.want(pairs[i], pairs[i+1]); want != got[i] {
						t.Errorf("%s: for %#x and %#x, got %#x, want %#x", op.text, pairs[i], pairs[i+1], got[i], want)
						break
					}
				}
				require.NoError(t, module.Close())
			}
		})
	}
}

// The passes must compute for constants what the GPU does for variables.
func TestOperationsOnConstants(t *testing.T) {
	for _, op := range operations() {
		for i, x := range edges {
			y := edges[(7*i+3)%len(edges)]
			k, _ := compile(t, fmt.Sprintf("kernel k ptr; e:; out:ptr = param; x = add %d 0; y = add %d 0; %s; store out r; return", int64(x), int64(y), op.text), 0)
			values := k.Entry().Values
			if result := values[len(values)-2].Args[1]; result.IsConst() {
				assert.Equal(t, op.want(x, y), result.Uint(), "%s: for %#x and %#x", op.text, x, y)
			}
		}
	}
}

func TestOnlyLoopsThatCannotWrapMayBeUnrolled(t *testing.T) {
	for _, c := range []struct {
		start, most, step int
		forbidden         bool
	}{{0, 1e9, 5, false}, {0, math.MaxInt32 - 1, 5, true}, {-2e9, 2e9, 1, true}} {
		_, out := compile(t, fmt.Sprintf("kernel k i32; e:; x:i32 = param; n = mins x %[2]d:i32; c = lts %[1]d:i32 n; if c ^h ^done; "+
			"h:; i:i32 = phi %[1]d:i32 next ^e ^h; fence; next = add i %[3]d:i32; d = lts next n; if d ^h ^done; done:; return", c.start, c.most, c.step), 0, "unroll4")
		assert.Equal(t, c.forbidden, strings.Contains(out.PTX, "nounroll"), "%+v", c)
	}
}

func TestModule(t *testing.T) {
	const text = "global tile 100 shared; kernel k ptr i64 block=32,8,1; e:; p:ptr = param; n:i64 = param aux=1; ok = ltu 3 n; check ok n aux=9; " +
		"x:f32 = load $tile; m = fmin x 1:f32; h = tobfloat m; store p h; return"
	_, out := compile(t, text, 0)
	assert.Equal(t, &codegen.Output{PTX: out.PTX, Reports: true, Sites: []int64{9}, SharedBytes: 100}, out)
	for _, want := range []string{".version 8.1\n.target sm_60\n", `.file 1 "ir"`, ".loc 1 7 0", ".reqntid 32, 8, 1", "ld.shared.f32", "k_param_3"} {
		assert.Contains(t, out.PTX, want)
	}
	_, again := compile(t, text, 60)
	assert.Equal(t, out, again)

	_, newer := compile(t, text, 80)
	for _, instruction := range []string{"min.NaN.f32", "cvt.rn.bf16.f32"} {
		assert.NotContains(t, out.PTX, instruction)
		assert.Contains(t, newer.PTX, instruction)
	}
	_, err := codegen.EmitAll(nil, codegen.Options{Arch: 52})
	assert.ErrorContains(t, err, "sm_52 is not a known architecture")
}
