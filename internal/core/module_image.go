package core

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"unicode/utf16"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

var le = binary.LittleEndian

// readImage tells an image's format and returns a copy that is safe to give to a driver,
// which takes no length and would read past the end of a file that was cut short.
func readImage(data []byte) (backend.Image, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\x7fELF")):
		return backend.Image{Format: backend.Cubin, Data: bytes.Clone(data)}, checkCubin(data)
	case bytes.HasPrefix(data, []byte("\x50\xed\x55\xba")):
		return backend.Image{Format: backend.Fatbin, Data: bytes.Clone(data)}, checkFatbin(data)
	}
	text := bytes.TrimRight(toUTF8(data), "\x00")
	if len(bytes.TrimSpace(text)) == 0 {
		return backend.Image{}, errs.New(errs.Argument, "the image is empty")
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return backend.Image{}, errs.New(errs.Argument, "the image is not PTX, a cubin or a fatbin: it has a NUL at byte %d and no known header", at)
	}
	return backend.Image{Format: backend.PTX, Data: append(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), 0)}, nil
}

// toUTF8 drops a byte order mark, and decodes the UTF-16 that Windows PowerShell's redirection writes.
func toUTF8(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

// within refuses a part of a binary image that does not lie inside it.
func within(data []byte, format, part string, off, size uint64) error {
	if n := uint64(len(data)); off > n || size > n-off {
		return errs.New(errs.Argument, "the %s is cut short: it has %d bytes, but its %s takes %d from byte %d on", format, n, part, size, off)
	}
	return nil
}

func checkFatbin(data []byte) error {
	if err := within(data, "fatbin", "header", 0, 16); err != nil {
		return err
	}
	return within(data, "fatbin", "body", uint64(le.Uint16(data[6:])), le.Uint64(data[8:]))
}

func checkCubin(data []byte) error {
	const headerBytes, sectionBytes, machineCUDA, noBits = 64, 64, 190, 8
	if err := within(data, "cubin", "header", 0, headerBytes); err != nil {
		return err
	}
	if machine := le.Uint16(data[18:]); machine != machineCUDA || data[4] != 2 {
		return errs.New(errs.Argument, "the image is an ELF file for machine %d, not a 64-bit cubin", machine)
	}
	sectionsAt, sections := le.Uint64(data[40:]), uint64(le.Uint16(data[60:]))
	err := cmp.Or(
		within(data, "cubin", "segment table", le.Uint64(data[32:]), uint64(le.Uint16(data[54:]))*uint64(le.Uint16(data[56:]))),
		within(data, "cubin", "section table", sectionsAt, sections*sectionBytes))
	for i := uint64(0); i < sections && err == nil; i++ {
		section := data[sectionsAt+i*sectionBytes:]
		// NVIDIA's own section types, such as shared memory, have a size but may take no room in the file.
		if kind := le.Uint32(section[4:]); kind != noBits && kind < 0x70000000 {
			err = within(data, "cubin", "section", le.Uint64(section[24:]), le.Uint64(section[32:]))
		}
	}
	return err
}
