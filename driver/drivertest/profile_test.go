package drivertest_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestTransposeIsCoalesced(t *testing.T) {
	dev := drivertest.NewGPU(t)
	kernels := loadProfiled(t, dev, "testdata/profile.ptx")
	launches, err := drivertest.Profile(dev, func() error { return kernels.launch("transpose_padded") })
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range launches[0].Lines {
		if line.GlobalSectors > line.IdealSectors || line.BankConflicts > 0 {
			t.Errorf("%s:%d is slow:\n%v", line.File, line.Line, launches[0])
		}
	}
}

// countedPTX has one line of Go for each way of reaching memory. Lane i has the address of word i in g and in s.
const countedPTX = `.version 7.8
.target sm_80
.address_size 64
.file 1 "example.com/m/kernels.go"
.file 2 "/cuda/include/library.h"
.file 3 "example.com/m/goptx_gen.go"
.const .b32 table[32];
.func fetch(.reg .b64 at) { .reg .b32 v;
	.loc 2 500 1
	ld.u32 v, [at]; ret;
}
.visible .entry _ZN2ns7countedEPj(.param .u64 words) {
	.reg .b32 i, v, s; .reg .b64 base, g, at; .reg .pred few;
	.shared .align 16 .b8 tile[4096];
	.local .b32 own;
	ld.param.u64 base, [words];
	.loc 1 1 1
	mov.u32 i, %laneid; mad.wide.u32 g, i, 4, base; mov.u32 s, tile; mad.lo.u32 s, i, 4, s; setp.lt.u32 few, i, 8;
	.loc 1 2 1
	ld.global.u32 v, [g+4];
	.loc 1 3 1
	@few ld.global.u32 v, [g];
	.loc 1 4 1
	mad.lo.u32 v, i, 124, s; st.shared.u32 [v], i;
	.loc 1 5 1
	cvt.u64.u32 at, v; cvta.shared.u64 at, at; call fetch, (at);
	.loc 1 6 1
	st.local.u32 [own], i; ld.const.u32 v, [table]; prefetch.global.L2 [g];
	.loc 1 7 1
	.loc 3 90 1, function_name f, inlined_at 1 7 1
	ld.global.u32 v, [base];
	.loc 1 0 1
	ld.global.u32 v, [base];
	.loc 1 8 1
	bar.sync 0; selp.u32 v, 4, 0, few; cp.async.ca.shared.global [s], [g], 4, v; cp.async.wait_all;
	.loc 1 9 1
	@!few ret;
	.loc 1 10 1
	ret;
}`

func TestProfileCountsByLine(t *testing.T) {
	dev := drivertest.NewGPU(t)
	kernel := Must(Keep(t, Must(dev.LoadModule([]byte(countedPTX)))).Kernel("_ZN2ns7countedEPj"))
	words := Upload(t, dev.Stream(), Ramp(0, 33))
	launches := Must(drivertest.Profile(dev, func() error {
		return kernel.Launch(dev.Stream(), driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 32}}, words)
	}))
	require.Len(t, launches, 1)
	type counts = drivertest.Counts
	want := []drivertest.LineProfile{{Line: 16, Counts: counts{Instructions: 1, Lanes: 32}}}
	for i, c := range []counts{
		{Instructions: 5, Lanes: 5 * 32},
		{Instructions: 1, Lanes: 32, GlobalRequests: 1, GlobalSectors: 5, IdealSectors: 4},
		{Instructions: 1, Lanes: 8, GlobalRequests: 1, GlobalSectors: 1, IdealSectors: 1},
		{Instructions: 2, Lanes: 2 * 32, SharedRequests: 1, BankConflicts: 31},
		{Instructions: 5, Lanes: 5 * 32, SharedRequests: 1, BankConflicts: 31},
		{Instructions: 3, Lanes: 3 * 32},
		{Instructions: 2, Lanes: 2 * 32, GlobalRequests: 2, GlobalSectors: 2, IdealSectors: 2},
		{Instructions: 4, Lanes: 4 * 32, GlobalRequests: 1, GlobalSectors: 1, IdealSectors: 1, SharedRequests: 1},
		{Instructions: 1, Lanes: 32},
		{Instructions: 1, Lanes: 8},
	} {
		want = append(want, drivertest.LineProfile{File: "kernels.go", Line: i + 1, Counts: c})
	}
	p := launches[0]
	assert.Equal(t, want, p.Lines)
	assert.Equal(t, "ns::counted", p.Kernel)
	assert.Equal(t, []float64{9.0 / 5, (24*32 + 2*8) / 26.0}, []float64{p.SectorsPerRequest(), p.ActiveLanes()})
	assert.Regexp(t, `^ns::counted +active lanes .*\nPTX:16 (?s:.*)\nkernels.go:2 +32.0 +1 +5.0 +4.0 +0 +0\n(?s:.*)\ntotal +30.2 +5 +1.8 +1.6 +3 +62\n$`, p.String())
}

func TestProfileHasTheLaunchesOfItsFunction(t *testing.T) {
	dev := drivertest.NewGPU(t)
	kernels := loadProfiled(t, dev, "testdata/profile.ptx")
	graph := Keep(t, Must(dev.Capture(func(s *driver.Stream) error { return kernels.launchOn(s, "lengths") })))
	require.NoError(t, kernels.launch("gather")) // runs during the profile, but is not part of it
	var inner []drivertest.LaunchProfile
	outer := Must(drivertest.Profile(dev, func() (err error) {
		require.NoError(t, kernels.launch("copy"))
		inner, err = drivertest.Profile(dev, func() error { return graph.Launch(dev.Stream()) })
		return errors.Join(err, graph.Launch(dev.Stream()))
	}))
	var names []string
	for _, l := range slices.Concat(outer, inner) {
		names = append(names, l.Kernel)
	}
	assert.Equal(t, []string{"copy", "lengths", "lengths", "lengths"}, names)
	assert.Equal(t, []drivertest.LaunchProfile{inner[0], inner[0]}, outer[1:])
	assert.Equal(t, int64(2*32), outer[0].GlobalRequests)
}

func TestProfileFails(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.AllowLeaks())
	nothing := func() error { return nil }
	Refused(t, Err(drivertest.Profile(driver.CPU(), nothing)), driver.ErrUnsupported, "drivertest.Profile", "needs an emulated GPU")
	Refused(t, Err(drivertest.Profile(nil, nothing)), driver.ErrArgument)
	Refused(t, Err(drivertest.Profile(dev, nil)), driver.ErrArgument)
	Refused(t, Err(drivertest.Profile(dev, func() error { return assert.AnError })), assert.AnError)
	kernel := Must(Must(dev.LoadModule([]byte(countedPTX))).Kernel("_ZN2ns7countedEPj"))
	Refused(t, Err(drivertest.Profile(dev, func() error { return kernel.Launch(dev.Stream(), One, uint64(0)) })), driver.ErrFault, "kernels.go:2")
}

func TestProfileHidesNoMissingWait(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.AllowLeaks())
	s, other := dev.Stream(), Must(dev.NewStream())
	x := Must(devmem.Upload(s, Ramp(0, 4)))
	require.NoError(t, s.Sync())
	require.Len(t, Must(drivertest.Profile(dev, func() error { return Add(s, x, x, 1) })), 1)
	Refused(t, Err(x.Download(other)), driver.ErrFault, "a Wait is missing")
}
