package algo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/testdata/revision1"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func checkCommitted[T any](c reduceTrial, op algo.Op[T], combine func(a, b T) T, n int) {
	for _, rows := range []int{3, 100, n / 4, n} {
		l := algotest.Layout{Rows: rows, Cols: n / rows, Gap: rows % 2 * 50, Offset: 1}
		host := algotest.Bits[T](c.r, l.Rows*l.Cols)
		reduceModel[T]{op: op, fold: inTurn(combine)}.checkLayout(c.T, c.s, l, host)

		x := algotest.Place(c, c.s, l, host)
		require.NoError(c, algo.Scan(c.s, x.Matrix, x.Matrix, op))
		for i := range host {
			if i%rows > 0 {
				host[i] = combine(host[i-1], host[i])
			}
		}
		require.Equal(c, host, x.Download(c, c.s), "%+v", l)
	}
}

// If this fails, a change has broken kernels that users have committed: launch those as before, and add a revision.
func TestCommittedOperatorsKeepWorking(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		checkCommitted(c, revision1.XorOp, revision1.Xor, c.size/2)
		checkCommitted(c, revision1.JoinOp, revision1.Join, c.size/16)
	})
}

func TestOperatorOfALaterReleaseIsRefused(t *testing.T) {
	later := abi.Op[uint16](revision1.XorOp).Operator()
	later.Revision = operator.Revision + 1
	var none devmem.Slice[uint16]
	Refused(t, algo.Scan(driver.CPU().Stream(), none, none, algo.Op[uint16](abi.NewOp(later))), driver.ErrUnsupported, "XorOp", "run go generate")
}
