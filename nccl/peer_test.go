package nccl_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

const storePTX = `.version 7.0
.target sm_60
.address_size 64
.visible .entry store(.param .u64 p) { .reg .u64 %a; ld.param.u64 %a, [p]; st.global.u32 [%a], 7; ret; }`

// writeAcross has a kernel on one device write the memory of another through its bare address, as NCCL does.
func writeAcross(t *testing.T, writer, owner *driver.Device) error {
	home, s := testkit.Stream(t, owner), testkit.Stream(t, writer)
	x := testkit.Alloc[uint32](t, home, 1)
	require.NoError(t, home.Sync())
	module := testkit.Must(writer.LoadModule([]byte(storePTX)))
	defer module.Close()
	require.NoError(t, testkit.Must(module.Kernel("store")).Launch(s, testkit.One, x.Ptr()))
	if err := s.Sync(); err != nil {
		return err
	}
	assert.Equal(t, []uint32{7}, testkit.Must(x.Download(home)))
	return nil
}

func TestRanksOfOneProcessGetPeerAccessWhereNCCLNeedsIt(t *testing.T) {
	for version, needed := range map[int]bool{22203: true, 22304: false} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			if !withFake(t, version) {
				return
			}
			setMode(awaitsAll)
			devs := []*driver.Device{testkit.Must(driver.Open("emu:0")), testkit.Must(driver.Open("emu:1")), testkit.Must(driver.Open("emu:2"))}
			require.NoError(t, errors.Join(together(len(devs), func(rank int) error {
				c, err := nccl.JoinNative(within(t, longWait), devs[rank], rank, len(devs))
				if err != nil {
					return err
				}
				return c.Close()
			})...))
			if !needed {
				assert.ErrorIs(t, writeAcross(t, devs[0], devs[1]), driver.ErrFault)
				return
			}
			for _, writer := range devs {
				for _, owner := range devs {
					assert.NoError(t, writeAcross(t, writer, owner), "%v to %v", writer, owner)
				}
			}
		})
	}
}
