// Package debuginfo reads kernels' signatures from the DWARF that nvcc -G
// writes into its PTX. The kernels there have only sizes.
package debuginfo

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/purecuda/purecuda/gen/internal/nvcc"
)

// Entry is what gen needs of one DWARF entry.
type Entry struct {
	ID       dwarf.Offset
	Tag      dwarf.Tag
	Name     string
	Symbol   string
	File     string
	Line     int
	Type     dwarf.Offset
	Size     int
	Encoding int
	Value    int64 // a member's offset, an array's length or an enumerator's value
	BitField bool
	Children []*Entry
}

const (
	attrMIPSLinkageName = dwarf.Attr(0x2007) // where nvcc puts a symbol
	opPlusUconst        = 0x23
)

// Read returns the entries at the top level of PTX that has debug information.
func Read(ptx string) ([]*Entry, error) {
	entries, err := read(ptx)
	if err != nil {
		return nil, fmt.Errorf("reading the debug information of nvcc -G: %w", err)
	}
	return entries, nil
}

func read(ptx string) ([]*Entry, error) {
	sections, files, err := assemble(ptx)
	if err != nil {
		return nil, err
	}
	if len(sections[".debug_info"]) == 0 {
		return nil, errors.New("there is none")
	}
	data, err := dwarf.New(sections[".debug_abbrev"], nil, nil, sections[".debug_info"], nil, nil, nil, sections[".debug_str"])
	if err != nil {
		return nil, err
	}
	r := &reader{entries: data.Reader(), files: files}
	units, err := r.list()
	var top []*Entry
	for _, unit := range units {
		top = append(top, unit.Children...)
	}
	return top, err
}

type reader struct {
	entries *dwarf.Reader
	files   map[int]string
}

// list reads a run of sibling entries, each with its children.
func (r *reader) list() ([]*Entry, error) {
	var list []*Entry
	for {
		raw, err := r.entries.Next()
		if err != nil || raw == nil || raw.Tag == 0 {
			return list, err
		}
		e := r.convert(raw)
		if raw.Children {
			if e.Children, err = r.list(); err != nil {
				return nil, err
			}
		}
		list = append(list, e)
	}
}

func (r *reader) convert(raw *dwarf.Entry) *Entry {
	e := &Entry{ID: raw.Offset, Tag: raw.Tag}
	for _, f := range raw.Field {
		text, _ := f.Val.(string)
		n, _ := f.Val.(int64)
		switch f.Attr {
		case dwarf.AttrName:
			e.Name = nvcc.StableNames(text)
		case attrMIPSLinkageName, dwarf.AttrLinkageName:
			e.Symbol = nvcc.StableNames(text)
		case dwarf.AttrDeclFile:
			e.File = r.files[int(n)]
		case dwarf.AttrDeclLine:
			e.Line = int(n)
		case dwarf.AttrType:
			e.Type, _ = f.Val.(dwarf.Offset)
		case dwarf.AttrByteSize:
			e.Size = int(n)
		case dwarf.AttrEncoding:
			e.Encoding = int(n)
		case dwarf.AttrBitSize:
			e.BitField = true
		case dwarf.AttrUpperBound:
			e.Value = n + 1
		case dwarf.AttrCount, dwarf.AttrConstValue, dwarf.AttrDataMemberLoc:
			e.Value = n
			if expr, _ := f.Val.([]byte); len(expr) > 1 && expr[0] == opPlusUconst {
				offset, _ := binary.Uvarint(expr[1:])
				e.Value = int64(offset)
			}
		}
	}
	return e
}
