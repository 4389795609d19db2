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

	"github.com/purecuda/purecuda/cmd/purecuda/internal/algotable"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
	"github.com/purecuda/purecuda/internal/optable"
)

// A File is what a cases file holds.
type File struct {
	Cases   []Case
	Ignored []string // the columns that mean nothing here
}

// A field is a column of the file, bound to its place in one case.
type field struct {
	column string
	text   *string
	word   *string // a keyword, in any letter case
	number *int
	list   *[]int
	joiner string // between the numbers of a list
}

// fields returns those that c has. Only an algorithm has the last two, and a type in the place of a size.
func fields(c *Case) []field {
	all := []field{
		{column: "name", text: &c.Name},
		{column: "op", word: (*string)(&c.Op)},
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
	if !c.IsAlgorithm() {
		return all
	}
	all[2] = field{column: "elem", word: &c.Type}
	return append(all, field{column: "with", word: &c.With}, field{column: "data", word: &c.Data})
}

// columns returns the names of the fields that any of the cases has.
func columns(all []Case) []string {
	var widest Case
	if i := slices.IndexFunc(all, Case.IsAlgorithm); i >= 0 {
		widest = all[i]
	}
	var names []string
	for _, f := range fields(&widest) {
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
	var file File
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
	known := append(columns(file.Cases), "")
	file.Ignored = slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool { return slices.Contains(known, name) })
	return file, nil
}

// parseOp takes an operation's own name, or that of its function in package ops.
func parseOp(cell string) (optable.Op, error) {
	name := optable.Op(sheet.Key(cell))
	var known []string
	for _, op := range optable.Benchmarked() {
		if name.Operation() == nil && sheet.Key(op.Name) == string(name) {
			name = op.Op
		}
		known = append(known, string(op.Op))
	}
	for _, algorithm := range algotable.All() {
		known = append(known, string(algorithm.Op))
	}
	if !slices.Contains(known, string(name)) {
		return "", fmt.Errorf("op %q is not one of %s", name, strings.Join(known, ", "))
	}
	return name, nil
}

func parse(row sheet.Row) (c Case, err error) {
	for _, column := range required {
		if row.Cell(column) == "" {
			return Case{}, fmt.Errorf("the %s is missing", column)
		}
	}
	if c.Op, err = parseOp(row.Cell("op")); err != nil {
		return Case{}, err
	}
	for _, f := range fields(&c) {
		if f.column == "op" {
			continue
		}
		if err := f.set(row.Cell(f.column)); err != nil {
			return Case{}, fmt.Errorf("%s: %w", f.column, err)
		}
	}
	switch {
	case strings.ContainsFunc(c.Name, unicode.IsControl):
		return Case{}, fmt.Errorf("the name %q holds a line break or another control character", c.Name)
	case sheet.IsComment(c.Name):
		return Case{}, fmt.Errorf("the name %q starts as a comment does", c.Name)
	}
	_, err = c.Floor()
	return c, err
}

func (f field) set(cell string) (err error) {
	switch {
	case cell == "":
	case f.text != nil:
		*f.text = cell
	case f.word != nil:
		*f.word = sheet.Key(cell)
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
		return sheet.Text(*f.text)
	case f.word != nil:
		return *f.word
	case f.list != nil:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(*f.list), "[]"), " ", f.joiner)
	case *f.number == 0:
		return ""
	}
	return strconv.Itoa(*f.number)
}

// Write writes a cases file.
func Write(w io.Writer, all []Case) error {
	records := [][]string{columns(all)}
	for _, c := range all {
		record := make([]string, len(records[0]))
		for i, f := range fields(&c) {
			record[i] = f.String()
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
