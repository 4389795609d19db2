package nccl

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/emulated"
	"github.com/purecuda/purecuda/nccl/internal/link"
	"github.com/purecuda/purecuda/nccl/internal/native"
)

// An ID is what the ranks of a new communicator find each other by. It serves for one communicator.
// Its text is one line, which the program hands to the other processes in any way it likes.
// Whoever has it and can reach the machine can join, as NCCL neither authenticates nor encrypts.
type ID struct {
	transport link.Transport
	raw       link.ID
}

// The text of an ID is one of these, the bytes in hexadecimal, a colon, and the CRC-32 of all before that.
// NCCL trusts an ID, so a damaged one must not reach it.
const (
	nativePrefix   = "nccl1:"
	emulatedPrefix = "emulated1:"
)

var errZeroID = errs.New(errs.Argument, "the ID is the zero ID, not one from NewID")

// NewID returns an ID for ranks on devices of dev's kind. This process must live until all of them have joined.
func NewID(dev *driver.Device) (ID, error) {
	id, err := newID(dev, transportOf(dev))
	return id, errs.In("nccl.NewID", err)
}

func transportOf(dev *driver.Device) link.Transport {
	if dev.Kind() == driver.KindCUDA {
		return native.Transport{}
	}
	return emulated.Transport{}
}

func newID(dev *driver.Device, transport link.Transport) (ID, error) {
	d := (*core.Device)(dev)
	if err := d.Start(); err != nil {
		return ID{}, err
	}
	raw, err := transport.NewID(d.Backend())
	if err != nil {
		return ID{}, err
	}
	return ID{transport, raw}, nil
}

// checkDevice refuses an ID that a rank on dev cannot join by.
func (id ID) checkDevice(dev *driver.Device) error {
	switch id.transport {
	case transportOf(dev):
		return nil
	case nil:
		return errZeroID
	case native.Transport{}:
		return errs.New(errs.WrongDevice, "the ID is for real GPUs, but the device is %v", dev)
	}
	return errs.New(errs.WrongDevice, "the ID is for emulated ranks, but the device is %v", dev)
}

// String returns the ID's text, which is empty for the zero ID.
func (id ID) String() string {
	prefix := emulatedPrefix
	switch id.transport {
	case nil:
		return ""
	case native.Transport{}:
		prefix = nativePrefix
	}
	text := prefix + hex.EncodeToString(id.raw[:])
	return fmt.Sprintf("%s:%08x", text, crc32.ChecksumIEEE([]byte(text)))
}

// MarshalText implements [encoding.TextMarshaler]. It refuses the zero ID.
func (id ID) MarshalText() ([]byte, error) {
	if id.transport == nil {
		return nil, errs.In("ID.MarshalText", errZeroID)
	}
	return []byte(id.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler]. It ignores a byte order mark and surrounding space.
func (id *ID) UnmarshalText(text []byte) error {
	const call = "ID.UnmarshalText"
	if id == nil {
		return errs.New(errs.Argument, "%s: the ID is nil", call)
	}
	parsed, err := parseID(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")))
	if err == nil {
		*id = parsed
	}
	return errs.In(call, err)
}

func parseID(text string) (id ID, err error) {
	switch {
	case strings.HasPrefix(text, nativePrefix):
		id.transport = native.Transport{}
	case strings.HasPrefix(text, emulatedPrefix):
		id.transport = emulated.Transport{}
	default:
		return id, errs.New(errs.Argument, "the text does not start with %q, so it is no ID", nativePrefix)
	}
	_, rest, _ := strings.Cut(text, ":")
	digits, _, _ := strings.Cut(rest, ":")
	raw, _ := hex.DecodeString(digits) // whatever does not decode makes the comparison below fail
	copy(id.raw[:], raw)
	switch whole := id.String(); {
	case len(text) != len(whole):
		err = errs.New(errs.Argument, "the ID has %d characters, want %d", len(text), len(whole))
	case text != whole:
		err = errs.New(errs.Argument, "the ID is damaged: its checksum does not match")
	}
	return id, err
}
