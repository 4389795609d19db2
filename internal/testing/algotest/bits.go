package algotest

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/elem"
)

// RequireSameBits fails the test at the first element that differs. what names the case.
func RequireSameBits[T any](t testing.TB, want, got []T, what any) {
	t.Helper()
	require.Equal(t, len(want), len(got), "the length, for %+v", what)
	if bytes.Equal(elem.Bytes(want), elem.Bytes(got)) {
		return
	}
	for i := range want {
		if !bytes.Equal(elem.BytesOf(&want[i]), elem.BytesOf(&got[i])) {
			t.Fatalf("%+v: element %d of %d is %v, not %v", what, i, len(want), got[i], want[i])
		}
	}
}
