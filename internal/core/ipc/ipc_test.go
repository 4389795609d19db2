package ipc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// Processes of different releases exchange this text, so it may not change. The checksum is from zlib's crc32.
var known = "purecuda1:memory:1000:4:0102" + strings.Repeat("00", 62) + ":d59c4d2b"

func TestTicketRoundTrips(t *testing.T) {
	want := Ticket{Kind: Memory, Len: 1000, Elem: 4, Handle: [64]byte{1, 2}}
	require.Equal(t, known, want.String())
	for _, text := range []string{known, "\ufeff" + known + "\r\n"} {
		got, err := Parse(text, Memory)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	for i := range len(known) {
		for _, text := range []string{known[:i], known[:i] + string(known[i]^1) + known[i+1:]} {
			_, err := Parse(text, Memory)
			require.ErrorIs(t, err, errs.Argument, text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(known)
	f.Fuzz(func(t *testing.T, text string) {
		if ticket, err := Parse(text, Memory); err == nil {
			require.Contains(t, text, ticket.String())
		}
	})
}
