package interp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// scriptThreads are the threads that touch memory: some in each half of two warps.
var scriptThreads = []int{0, 1, 16, 32, 48}

// script is a random kernel, with a plain account of what it leaves unordered.
type script struct {
	body     strings.Builder
	accesses []scriptAccess
	races    bool
}

type scriptAccess struct {
	offset, size int
	writes       bool
	knownTo      map[int]bool // the threads that it is ordered before
}

func (s *script) access(t *rapid.T, writes bool) {
	thread, size := rapid.SampledFrom(scriptThreads).Draw(t, "thread"), 1<<rapid.IntRange(0, 2).Draw(t, "size")
	offset := rapid.IntRange(0, 7).Draw(t, "offset") &^ (size - 1)
	for _, old := range s.accesses {
		overlap := offset < old.offset+old.size && old.offset < offset+size
		s.races = s.races || overlap && (writes || old.writes) && !old.knownTo[thread]
	}
	s.accesses = append(s.accesses, scriptAccess{offset, size, writes, map[int]bool{thread: true}})
	fmt.Fprintf(&s.body, "setp.eq.u32 %%p0, %%t, %d; @%%p0 ", thread)
	if writes { // each of another value, as writes of the same one do not race
		fmt.Fprintf(&s.body, "st.shared.b%d [s+%d], %d;\n", 8*size, offset, len(s.accesses)*0x01010101)
	} else {
		fmt.Fprintf(&s.body, "ld.shared.b%d %%r0, [s+%d];\n", 8*size, offset)
	}
}

// sync has the threads meet in groups of width.
func (s *script) sync(width int, text string) {
	s.body.WriteString(text + "\n")
	for _, a := range s.accesses {
		for _, from := range scriptThreads {
			for _, to := range scriptThreads {
				a.knownTo[to] = a.knownTo[to] || a.knownTo[from] && from/width == to/width
			}
		}
	}
}

func (s *script) run(t *testing.T) error {
	k, l, _ := prepareBody(t, ".shared .align 4 .b8 s[8];\n"+s.body.String(), 1, 64, 1)
	_, err := k.Run(l)
	return err
}

// With block barriers alone, the detector is exact. With warp barriers it may miss
// a race, as it remembers two readers, but it never invents one.
func TestRacesAgreeWithAPlainAccount(t *testing.T) {
	for _, warpBarriers := range []bool{false, true} {
		rapid.Check(t, func(r *rapid.T) {
			var s script
			for range rapid.IntRange(1, 12).Draw(r, "steps") {
				switch step := rapid.IntRange(0, 5).Draw(r, "step"); {
				case step < 3:
					s.access(r, step == 0)
				case step == 3 || !warpBarriers:
					s.sync(64, "bar.sync 0;")
				case step == 4:
					s.sync(32, "bar.warp.sync -1;")
				default:
					s.sync(16, "and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1; bar.warp.sync %r1;")
				}
			}
			if err := s.run(t); err != nil {
				require.ErrorContains(r, err, Race.String())
				require.True(r, s.races, "%v\n%s", err, &s.body)
			} else {
				require.True(r, !s.races || warpBarriers, s.body.String())
			}
		})
	}
}

func TestClockStartsAgainBeforeItOverflows(t *testing.T) {
	const body = `.shared .b32 s; setp.eq.u32 %p0, %t, 0; mov.u32 %r1, 0;
		again: @%p0 st.shared.b32 [s], %r1; bar.sync 0; ld.shared.b32 %r0, [s]; bar.sync 0;
		add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 50; @%p1 bra again;
		@%p0 st.shared.b32 [s], %r1;
		ld.shared.b32 %r0, [s];`
	k, l, _ := prepareBody(t, body, 1, 64, 1)
	k.idle.New = func() any {
		b := &block{frames: make([][]*frame, len(k.functions))}
		b.detector.now = lateTime - 20
		return b
	}
	_, err := k.Run(l)
	require.Equal(t, bodyLine+4, faultOf(t, err).Line)
}
