// Package debuginfo reads kernels' signatures from the DWARF that nvcc -G
// writes into a cubin. PTX has only their sizes.
package debuginfo

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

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
	elfVersionOffset    = 20
)

// Read returns the entries at the top level of a cubin.
func Read(cubin []byte) ([]*Entry, error) {
	entries, err := read(cubin)
	if err != nil {
		return nil, fmt.Errorf("reading the debug information of nvcc -G: %w", err)
	}
	return entries, nil
}

func read(cubin []byte) ([]*Entry, error) {
	if len(cubin) < elfVersionOffset+4 {
		return nil, errors.New("the cubin is cut short")
	}
	// nvcc puts its own version where debug/elf insists on ELF's.
	cubin = slices.Clone(cubin)
	binary.LittleEndian.PutUint32(cubin[elfVersionOffset:], uint32(elf.EV_CURRENT))
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, err
	}
	// With -rdc the cubin is relocatable, but only its addresses need that, and debug/elf cannot do it.
	file.Type = elf.ET_EXEC
	data, err := file.DWARF()
	if err != nil {
		return nil, err
	}
	r := &reader{data: data, entries: data.Reader()}
	units, err := r.list()
	var top []*Entry
	for _, unit := range units {
		top = append(top, unit.Children...)
	}
	return top, err
}

type reader struct {
	data    *dwarf.Data
	entries *dwarf.Reader
	files   []*dwarf.LineFile // of the current compile unit
}

// list reads a run of sibling entries, each with its children.
func (r *reader) list() ([]*Entry, error) {
	var list []*Entry
	for {
		raw, err := r.entries.Next()
		if err != nil || raw == nil || raw.Tag == 0 {
			return list, err
		}
		if raw.Tag == dwarf.TagCompileUnit {
			lines, err := r.data.LineReader(raw)
			if err != nil {
				return nil, err
			}
			if lines != nil {
				r.files = lines.Files()
			}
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
			if n >= 0 && n < int64(len(r.files)) && r.files[n] != nil {
				e.File = nvcc.PlainPath(r.files[n].Name)
			}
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
