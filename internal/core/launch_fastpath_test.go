package core

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/backend"
)

func TestAUsualShapePassesTheGeneralCheck(t *testing.T) {
	d := &Device{props: backend.Properties{MaxGrid: [3]int{1000, 9, 9}, MaxBlock: [3]int{128, 128, 64}}}
	k := &Kernel{attributes: backend.Attributes{MaxThreadsPerBlock: 64}, fastPathThreads: 64}
	k.sharedAllowed.Store(100)
	good := backend.Shape{Grid: [3]int{1000}, Block: [3]int{64}, SharedBytes: 100}
	require.True(t, k.isFastPath(d, &good))

	for _, edge := range []int{math.MinInt, -1, 0, 1, 2, 64, 65, 100, 101, 1000, 1001, math.MaxInt} {
		for field := range 10 {
			s := good
			fields := []*int{
				&s.Grid[0], &s.Grid[1], &s.Grid[2], &s.Block[0], &s.Block[1], &s.Block[2],
				&s.Cluster[0], &s.Cluster[1], &s.Cluster[2], &s.SharedBytes,
			}
			*fields[field] = edge
			if general := s; k.isFastPath(d, &s) {
				require.NoError(t, k.checkShape(d, &general))
				require.Equal(t, general, s)
			}
		}
	}
}
