package sheet

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var normalize = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "")

// decode returns a file as UTF-8 with LF line ends.
func decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("the file is a workbook; save it as CSV")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff")) // rows in Windows-1252 may have been appended to such a file
	text, _, err := transform.String(unicode.BOMOverride(withoutBOM(data).NewDecoder()), string(data))
	// A file may end in padding, or in the end-of-file byte of DOS, which in UTF-16 is half a character.
	if text = strings.TrimRight(text, "\x00\x1a\ufffd"); err != nil || strings.ContainsRune(text, 0) {
		return "", errors.New("the file is not text; save it as CSV in UTF-8")
	}
	return normalize.Replace(text), nil
}

// withoutBOM returns the encoding of a file that has no byte order mark. html/charset would not do: it knows
// no UTF-16 without a mark, and takes UTF-8 whose first kilobyte is ASCII for Windows-1252.
func withoutBOM(data []byte) encoding.Encoding {
	switch firstZero := bytes.IndexByte(data, 0); {
	case firstZero == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case firstZero == 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return unicode.UTF8
	}
	return charmap.Windows1252
}
