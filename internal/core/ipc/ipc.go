// Package ipc writes and reads the text by which one process names its memory or event to another.
//
// The text is "purecuda1:KIND:LENGTH:ELEMENT-SIZE:HANDLE:CRC", with the driver's 64-byte handle and the
// CRC-32 of all before it in hexadecimal. The driver trusts a handle, so a damaged one must not reach it.
package ipc

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

const prefix = "purecuda1"

// The kinds of ticket.
const (
	Memory = "memory"
	Event  = "event"
)

// A Ticket names one thing.
type Ticket struct {
	Kind      string
	Len, Elem int // of memory: elements, and bytes in each
	Handle    backend.IPCHandle
}

func (t Ticket) String() string {
	text := fmt.Sprintf("%s:%s:%d:%d:%x", prefix, t.Kind, t.Len, t.Elem, t.Handle)
	return fmt.Sprintf("%s:%08x", text, crc32.ChecksumIEEE([]byte(text)))
}

// Parse reads a ticket of the given kind. A byte order mark and surrounding space are ignored.
func Parse(text, kind string) (Ticket, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	parts := strings.SplitN(text, ":", 7)
	if parts[0] != prefix {
		return Ticket{}, errs.New(errs.Argument, "the handle does not start with %q, so it is not from Export", prefix)
	}
	var t Ticket
	if len(parts) == 6 {
		// Whatever does not parse makes the comparison below fail.
		t.Kind = parts[1]
		t.Len, _ = strconv.Atoi(parts[2])
		t.Elem, _ = strconv.Atoi(parts[3])
		handle, _ := hex.DecodeString(parts[4])
		copy(t.Handle[:], handle)
	}
	if t.String() != text || t.Len < 0 || t.Elem < 0 {
		return Ticket{}, errs.New(errs.Argument, "the handle is damaged or cut short")
	}
	if t.Kind != kind {
		return Ticket{}, errs.New(errs.Argument, "the handle names %q, not %q", t.Kind, kind)
	}
	return t, nil
}
