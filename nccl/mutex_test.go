package nccl

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMutexExcludesAndLosesNoWaiter(t *testing.T) {
	m, count := newMutex(), 0
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, m.lock(ended), "a free one needs no wait")
	require.ErrorIs(t, m.lock(ended), context.Canceled)
	m.unlock()

	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 500 {
				// Those who give up must not take another's turn with them.
				if m.lock(ended) != nil && !assert.NoError(t, m.lock(t.Context())) {
					return
				}
				before := count
				runtime.Gosched()
				count = before + 1
				m.unlock()
			}
		})
	}
	wg.Wait()
	assert.Equal(t, 8*500, count)
}
