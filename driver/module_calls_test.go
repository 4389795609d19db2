package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// kernelOn loads a module whose kernel k has the address of some words in p, and the first two of them in v.
func kernelOn(t *testing.T, dev *driver.Device, functions, body string) (*driver.Kernel, error) {
	t.Helper()
	m, err := dev.LoadModule([]byte(header + functions + `
	.visible .entry k(.param .u64 .ptr .global .align 8 out) {
		.reg .v2 .u32 v; .reg .u32 r; .reg .u64 p; .reg .pred z;
		ld.param.u64 p, [out]; ld.v2.u32 v, [p];
		` + body + `
		ret;
	}`))
	if err != nil {
		return nil, err
	}
	return Keep(t, m).Kernel("k")
}

func TestCallsPassPredicatesAndVectors(t *testing.T) {
	const (
		isThree = ".func (.reg .u32 y, .reg .pred same) is_three(.reg .u32 x) { add.u32 y, x, 1; setp.eq.u32 same, x, 3; ret; }"
		total   = ".func (.reg .u32 sum) total(.reg .v2 .u32 pair) { add.u32 sum, pair.x, pair.y; ret; }"
	)
	for name, c := range map[string]struct {
		functions, body string
		want            []uint32 // from 3 and 4
	}{
		"a true result":  {isThree, "mov.u32 r, v.x; call (r, z), is_three, (r); @z st.u32 [p], r;", []uint32{4, 4}},
		"a false result": {isThree, "mov.u32 r, v.y; call (r, z), is_three, (r); @z st.u32 [p], r;", []uint32{3, 4}},
		"a result that is the guard": {
			isThree, "setp.eq.u32 z, 0, 0; mov.u32 r, v.y; @z call (r, z), is_three, (r); @z call (r, z), is_three, (3); @!z st.u32 [p], r;", []uint32{5, 4},
		},
		"a predicate argument": {
			".func (.reg .u32 y) pick(.reg .pred first, .reg .u32 a, .reg .u32 b) { selp.u32 y, a, b, first; ret; }",
			"setp.eq.u32 z, v.x, 3; call (r), pick, (z, 10, 20); st.u32 [p], r; not.pred z, z; call (r), pick, (z, 10, 20); st.u32 [p+4], r;",
			[]uint32{10, 20},
		},
		"a vector argument": {total, "call (r), total, (v); st.u32 [p], r;", []uint32{7, 4}},
		"a vector result, from a scope that hides it": {
			".func (.reg .v2 .u32 y) swap(.reg .v2 .u32 x) { mov.v2.u32 y, {x.y, x.x}; { .reg .u32 y; mov.u32 y, 0; ret; } }",
			"call (v), swap, (v); st.v2.u32 [p], v;", []uint32{4, 3},
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Not on a GPU: the compiler of driver 580 crashes the process on a call of is_three.
			for _, dev := range []*driver.Device{driver.CPU(), drivertest.NewGPU(t)} {
				s := Stream(t, dev)
				x := Upload(t, s, Ramp(3, 2))
				require.NoError(t, Must(kernelOn(t, dev, c.functions, c.body)).Launch(s, One, x))
				assert.Equal(t, c.want, Must(x.Download(s)))
			}
		})
	}
}

func TestAnUnresolvedExternSaysToLink(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		err := Err(kernelOn(t, dev, ".extern .func _Z6helperv();", "call _Z6helperv;"))
		Refused(t, err, driver.ErrArgument, "helper", "driver.LinkWith")
	})
	dev := drivertest.NewGPU(t)
	for functions, body := range map[string]string{
		".extern .global .u32 _ZN2ns5countE;":                                  "ld.global.u32 r, [_ZN2ns5countE];",
		".extern .global .u32 _ZN2ns5countE; .global .u64 at = _ZN2ns5countE;": "",
	} {
		Refused(t, Err(kernelOn(t, dev, functions, body)), driver.ErrArgument, "ns::count is extern", "driver.LinkWith")
	}
}

func TestAModuleNeedsNoKernel(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m := Keep(t, Must(dev.LoadModule([]byte(header+".visible .func helper() { ret; }"))))
		assert.Empty(t, Must(m.Kernels()))
	})
}
