package nvrtc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
)

var (
	nvrtc121 = compiler{12010, []int{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90}}
	nvrtc118 = compiler{11080, []int{35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90}}
	nvrtc126 = compiler{12060, nvrtc121.archs}
	nvrtc130 = compiler{13000, []int{75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121}}
)

func TestPortableArch(t *testing.T) {
	assert.Equal(t, "compute_60", nvrtc121.portable().arch)
	assert.Equal(t, "compute_75", nvrtc130.portable().arch)
}

func TestTargetFor(t *testing.T) {
	for _, tc := range []struct {
		name               string
		compiler           compiler
		capability         int
		driver             version
		want, isa, wantErr string
	}{
		{name: "same version", compiler: nvrtc121, capability: 86, driver: 12010, want: "compute_86"},
		{name: "newer driver", compiler: nvrtc121, capability: 90, driver: 13000, want: "compute_90"},
		{name: "newer GPU", compiler: nvrtc121, capability: 120, driver: 13000, want: "compute_90"},
		{name: "older driver", compiler: nvrtc126, capability: 90, driver: 12040, want: "sm_90"},
		{name: "driver before 12.4", compiler: nvrtc126, capability: 90, driver: 12020, want: "compute_90", isa: "8.2"},
		{name: "driver 11", compiler: nvrtc118, capability: 80, driver: 11040, want: "compute_80", isa: "7.4"},
		{name: "older driver, unlisted GPU", compiler: nvrtc126, capability: 88, driver: 12040, want: "sm_87"},
		{name: "much older driver", compiler: nvrtc130, capability: 90, driver: 12020, wantErr: "CUDA 12.2 cannot load what NVRTC 13.0 makes"},
		{name: "dropped GPU", compiler: nvrtc130, capability: 70, driver: 13000, wantErr: "sm_70, and NVRTC 13.0 starts at sm_75"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := tc.compiler.targetFor(tc.capability, tc.driver)
			assert.Equal(t, target{tc.want, tc.isa}, got)
			if tc.wantErr == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorIs(t, err, driver.ErrUnsupported)
			assert.ErrorContains(t, err, tc.wantErr)
		})
	}
}

func TestLabel(t *testing.T) {
	const ptx = "// .version 1\n.version 8.5\n.target sm_90\n"
	assert.Equal(t, ptx, target{}.withISA(ptx))
	assert.Equal(t, "// .version 1\n.version 8.2\n.target sm_90\n", target{isa: "8.2"}.withISA(ptx))
}
