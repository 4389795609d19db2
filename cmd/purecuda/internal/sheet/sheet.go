// Package sheet reads a table of text as spreadsheets save it and people type it.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// MaxBytes is the size of the largest file that Read takes.
const MaxBytes = 1 << 20

// A Table is the rows below a header.
type Table struct {
	Columns    []string // as Key gives them
	HeaderLine int
	Rows       []Row
}

// A Row is a record that is neither empty nor a comment.
type Row struct {
	Line    int
	columns []string
	cells   []string
}

// Cell returns the row's text in a column, without spaces round it. It is empty if there is no such column.
func (r Row) Cell(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Key returns a name in lower case and without the spaces, hyphens and underscores that may stand between its words.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if blank(r) || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func blank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Read reads the table whose header is the first line that has the required columns. What stands above it is a title.
// The separator is a comma, a semicolon, a tab or a bar, whichever the header has.
func Read(r io.Reader, required ...string) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file has more than the limit of %d bytes", MaxBytes)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	t, separator, body, err := findHeader(text, required)
	if err != nil {
		return nil, err
	}
	if err := t.readRows(body, separator); err != nil {
		return nil, err
	}
	return t, nil
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func keys(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = Key(cell)
	}
	return names
}

// findHeader returns a table with no rows yet, its separator, and the text below its header.
func findHeader(text string, required []string) (*Table, rune, string, error) {
	closest, lacks := 0, required
	for number := 1; text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			if !strings.ContainsRune(line, separator) {
				continue
			}
			cells, _ := newReader(line, separator).Read() // a line that does not parse is no header
			t := &Table{Columns: keys(cells), HeaderLine: number}
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return slices.Contains(t.Columns, name) })
			if len(missing) == 0 {
				return t, separator, text, t.checkHeader()
			}
			if len(missing) < len(lacks) {
				closest, lacks = number, missing
			}
		}
	}
	if closest > 0 {
		return nil, 0, "", fmt.Errorf("line %d: the header lacks the column %s", closest, strings.Join(lacks, " and "))
	}
	return nil, 0, "", fmt.Errorf("no line is a header with the columns %s, set apart by commas, semicolons or tabs", strings.Join(required, ", "))
}

func (t *Table) checkHeader() error {
	seen := map[string]bool{}
	for _, name := range t.Columns {
		if seen[name] {
			return fmt.Errorf("line %d: the header has the column %q twice", t.HeaderLine, name)
		}
		seen[name] = name != ""
	}
	return nil
}

// comment matches a line that starts with #, unless that is a row whose first cell is like "#1".
var comment = regexp.MustCompile(`(?m)^#([^\d\n].*)?$`)

// IsComment reports whether a line that starts with text is skipped.
func IsComment(text string) bool { return comment.MatchString(text) }

func (t *Table) readRows(body string, separator rune) error {
	r := newReader(comment.ReplaceAllString(body, ""), separator)
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if broken := (*csv.ParseError)(nil); errors.As(err, &broken) {
			return fmt.Errorf("line %d: %w", t.HeaderLine+broken.StartLine, broken.Err)
		}
		line, _ := r.FieldPos(0)
		if err := t.add(t.HeaderLine+line, cells); err != nil {
			return err
		}
	}
}

func (t *Table) add(line int, cells []string) error {
	for i, cell := range cells {
		cells[i] = strings.TrimFunc(cell, blank)
		if i >= len(t.Columns) && cells[i] != "" {
			return fmt.Errorf("line %d: cell %d holds %q, but the header has only %d columns", line, i+1, cells[i], len(t.Columns))
		}
	}
	if strings.Join(cells, "") != "" && !slices.Equal(keys(cells), t.Columns) {
		t.Rows = append(t.Rows, Row{line, t.Columns, cells})
	}
	return nil
}
