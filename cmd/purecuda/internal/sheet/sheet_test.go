package sheet

import (
	"encoding/binary"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const plain = "name,size\ncafé €,1\nb,2\n"

func toUTF16(text string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestReadTakesWhatSpreadsheetsSave(t *testing.T) {
	with := func(old, replacement string) string { return strings.ReplaceAll(plain, old, replacement) }
	for name, tc := range map[string]struct {
		text string
		last int // the line of the last row
	}{
		"plain":                     {plain, 3},
		"no final line end":         {strings.TrimSpace(plain), 3},
		"byte order mark":           {"\ufeff" + plain, 3},
		"CRLF":                      {with("\n", "\r\n"), 3},
		"CR":                        {with("\n", "\r"), 3},
		"UTF-16 little-endian":      {toUTF16("\ufeff"+with(",", "\t"), binary.LittleEndian), 3},
		"UTF-16 big-endian":         {toUTF16("\ufeff"+plain, binary.BigEndian), 3},
		"UTF-16 with no mark":       {toUTF16(plain, binary.LittleEndian), 3},
		"UTF-16BE with no mark":     {toUTF16(plain, binary.BigEndian), 3},
		"UTF-16, end-of-file mark":  {toUTF16("\ufeff"+plain, binary.LittleEndian) + "\x1a", 3},
		"UTF-8 after much ASCII":    {strings.Repeat("title ", 999) + "\n" + plain, 4},
		"Windows-1252 after a mark": {"\ufeff" + with("é €", "\xe9 \x80"), 3},
		"Windows-1252":              {with("é €", "\xe9 \x80"), 3},
		"end-of-file mark":          {plain + "\x1a", 3},
		"semicolons":                {with(",", ";"), 3},
		"separator line":            {"sep=;\n" + with(",", ";"), 4},
		"bars":                      {with(",", " | "), 3},
		"letter case":               {with("name,size", "Name, SIZE\u00a0"), 3},
		"quotes":                    {"\"name\",\"size\"\n\"café €\", \"1\"\n\"b\",\"2\"\n", 3},
		"empty rows":                {",\n" + with("\nb", "\n\n,\n  \nb") + ",,\n", 7},
		"title":                     {"Sizes, by \"name\n\n" + plain, 5},
		"comment":                   {with("\nb", "\n# \"so\nb"), 4},
		"empty columns":             {",name,size,,\n,café €,1,,\n,b,2,,,,\n", 3},
		"other order":               {"size,notes,name\n1,\"two\nlines\",café €\n2,,b\n", 4},
		"two files joined":          {with("\nb", "\n\ufeffname,size\nb"), 4},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := Read(strings.NewReader(tc.text), "name", "size")
			require.NoError(t, err)
			var got []string
			for _, row := range table.Rows {
				got = append(got, row.Cell("name"), row.Cell("size"), row.Cell("absent"))
			}
			require.Equal(t, []string{"café €", "1", "", "b", "2", ""}, got)
			assert.Equal(t, tc.last, table.Rows[1].Line)
		})
	}
}

func TestNumberedRowIsNoComment(t *testing.T) {
	table, err := Read(strings.NewReader("name,size\n#a,1\n#\n#2,2\n"), "name")
	require.NoError(t, err)
	require.Len(t, table.Rows, 1)
	assert.Equal(t, "#2", table.Rows[0].Cell("name"))
}

func TestReadNamesLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no line is a header with the columns name, size",
		"name size\na 1\n":                  "set apart by commas",
		"title\nname,sise\n":                "line 2: the header lacks the column size",
		"name,size,Size\n":                  `line 1: the header has the column "size" twice`,
		plain + "c,1,048,576\n":             `line 4: cell 3 holds "048", but the header has only 2 columns`,
		plain + "\"c,3\nd,4\n":              `line 4: extraneous or missing " in quoted-field`,
		"PK\x03\x04":                        "the file is a workbook",
		"\x00\x00\x01\x00":                  "the file is not text",
		"\x7fELF\x00\x01":                   "the file is not text",
		plain + strings.Repeat("\n", 1<<20): "more than the limit of 1048576 bytes",
	} {
		_, err := Read(strings.NewReader(text), "name", "size")
		assert.ErrorContains(t, err, want)
	}
	_, err := Read(iotest.ErrReader(assert.AnError), "name")
	assert.ErrorIs(t, err, assert.AnError)
}

func TestWhole(t *testing.T) {
	for cell, want := range map[string]int{
		"4E+00": 4, "1,63840e4": 16384, "0": 0, "007": 7, "+4": 4, "4.0": 4, "4,00": 4, "16,384": 16384, "16.384": 16384, "16384.000": 16384, "1,000,000": 1e6,
		"1.048.576,00": 1 << 20, "1\u202f048\u202f576": 1 << 20, "1'048'576": 1 << 20, "1_048_576": 1 << 20, "10,48,576": 1 << 20,
	} {
		got, err := Whole(cell)
		assert.NoError(t, err, cell)
		assert.Equal(t, want, got, cell)
	}
	for cell, want := range map[string]string{
		"4.000": "units or thousands", "6.71E+07": "may have been rounded", "99999999999999999999": "too large",
		"-4": "not a whole number", "4.5": "not a whole number", "0.125": "not a whole number", "1,024.500": "not a whole number",
		"1.25E+01": "not a whole number", "4k": "not a whole number", "": "not a whole number",
	} {
		_, err := Whole(cell)
		assert.ErrorContains(t, err, want, cell)
	}
}

func TestText(t *testing.T) {
	for cell, want := range map[string]string{
		"pad-odd": "pad-odd", "a=b": "a=b", "=1+1": "'=1+1", "+1": "'+1", "-x": "'-x", "@SUM(A1)": "'@SUM(A1)", `a; "=1"`: `a;' "=1"`,
	} {
		assert.Equal(t, want, Text(cell))
		assert.Equal(t, want, Text(want))
	}
}
