// Package cases reads and writes the benchmark's cases file, and holds the built-in cases.
package cases

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
	"github.com/purecuda/purecuda/internal/optable"
)

// A File is what a cases file holds.
type File struct {
	Cases   []optable.Case
	Ignored []string // the columns that mean nothing here
}

// A field is a column of the file, bound to its place in one case.
type field struct {
	column string
	text   *string
	number *int
	list   *[]int
	joiner string // between the numbers of a list
}

func fields(c *optable.Case) []field {
	return []field{
		{column: "name", text: &c.Name},
		{column: "op", text: (*string)(&c.Op)},
		{column: "elem", number: &c.Elem},
		{column: "rows", number: &c.Rows},
		{column: "cols", number: &c.Cols},
		{column: "a", number: &c.A},
		{column: "b", number: &c.B},
		{column: "srcoffset", number: &c.Src.Offset},
		{column: "srcgap", number: &c.Src.Gap},
		{column: "dstoffset", number: &c.Dst.Offset},
		{column: "dstgap", number: &c.Dst.Gap},
		{column: "dims", list: &c.Dims, joiner: "x"},
		{column: "axes", list: &c.Axes, joiner: " "},
	}
}

func columns() []string {
	var names []string
	for _, f := range fields(new(optable.Case)) {
		names = append(names, f.column)
	}
	return names
}

var required = []string{"name", "op", "elem"}

// Read reads a cases file, and checks every case in it. An error names the line.
func Read(r io.Reader) (File, error) {
	table, err := sheet.Read(r, required...)
	if err != nil {
		return File{}, err
	}
	file := File{Ignored: slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool {
		return name == "" || slices.Contains(columns(), name)
	})}
	lines := map[string]int{}
	for _, row := range table.Rows {
		c, err := parse(row)
		if err == nil && lines[c.Name] > 0 {
			err = fmt.Errorf("line %d has the name %q too", lines[c.Name], c.Name)
		}
		if err != nil {
			return File{}, fmt.Errorf("line %d: %w", row.Line, err)
		}
		file.Cases, lines[c.Name] = append(file.Cases, c), row.Line
	}
	if len(file.Cases) == 0 {
		return File{}, fmt.Errorf("no case follows the header on line %d", table.HeaderLine)
	}
	return file, nil
}

// parseOp takes an operation's own name, or that of its function in package ops.
func parseOp(cell string) optable.Op {
	name := sheet.Key(cell)
	if optable.Op(name).Operation() == nil {
		for _, op := range optable.Benchmarked() {
			if sheet.Key(op.Name) == name {
				return op.Op
			}
		}
	}
	return optable.Op(name)
}

func parse(row sheet.Row) (optable.Case, error) {
	var c optable.Case
	for _, column := range required {
		if row.Cell(column) == "" {
			return optable.Case{}, fmt.Errorf("the %s is missing", column)
		}
	}
	for _, f := range fields(&c) {
		if err := f.set(row.Cell(f.column)); err != nil {
			return optable.Case{}, fmt.Errorf("%s: %w", f.column, err)
		}
	}
	switch {
	case strings.ContainsFunc(c.Name, unicode.IsControl):
		return optable.Case{}, fmt.Errorf("the name %q holds a line break or another control character", c.Name)
	case sheet.IsComment(c.Name):
		return optable.Case{}, fmt.Errorf("the name %q starts as a comment does", c.Name)
	}
	c.Op = parseOp(string(c.Op))
	_, err := c.Plan()
	return c, err
}

func (f field) set(cell string) (err error) {
	switch {
	case cell == "":
	case f.text != nil:
		*f.text = cell
	case f.number != nil:
		*f.number, err = sheet.Whole(cell)
	default:
		for _, part := range strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("xX× ", r) }) {
			n, err := strconv.Atoi(part)
			if err != nil {
				return fmt.Errorf("%q is not a list of whole numbers such as %q", cell, strings.Join([]string{"2", "3", "1"}, f.joiner))
			}
			*f.list = append(*f.list, n)
		}
	}
	return err
}

func (f field) String() string {
	switch {
	case f.text != nil:
		return *f.text
	case f.list != nil:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(*f.list), "[]"), " ", f.joiner)
	case *f.number == 0:
		return ""
	}
	return strconv.Itoa(*f.number)
}

// Write writes a cases file.
func Write(w io.Writer, all []optable.Case) error {
	records := [][]string{columns()}
	for _, c := range all {
		var record []string
		for _, f := range fields(&c) {
			record = append(record, f.String())
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
