package sheet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var tidy = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "")

// decode returns a file as UTF-8 with LF line ends. The file is in UTF-8, in UTF-16, or else in Windows-1252.
func decode(data []byte) (string, error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	var text string
	switch {
	case starts("PK\x03\x04"), starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("the file is a workbook; save it as CSV")
	case starts("\xff\xfe"), len(data) > 1 && data[0] != 0 && data[1] == 0:
		text = fromUTF16(data, binary.LittleEndian)
	case starts("\xfe\xff"), len(data) > 1 && data[0] == 0 && data[1] != 0:
		text = fromUTF16(data, binary.BigEndian)
	case utf8.Valid(data):
		text = string(data)
	default:
		text = fromWindows(bytes.TrimPrefix(data, []byte("\ufeff")))
	}
	if text = strings.TrimRight(text, "\x00\x1a"); strings.ContainsRune(text, 0) {
		return "", errors.New("the file is not text; save it as CSV in UTF-8")
	}
	return tidy.Replace(text), nil
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func fromWindows(data []byte) string {
	const first = 0x80 // of the 32 bytes that differ from Unicode
	differing := []rune("€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ")
	runes := make([]rune, len(data))
	for i, b := range data {
		if runes[i] = rune(b); b >= first && int(b-first) < len(differing) {
			runes[i] = differing[b-first]
		}
	}
	return string(runes)
}
