package main

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"regexp"
	"slices"
	"strings"
)

// header is what cuda.h declares, in its order.
type header struct {
	typedefs  []*dwarf.TypedefType
	macros    []macro
	functions []*function
}

// macro is a #define that stands for a constant.
type macro struct{ name, body string }

func readHeader(cc *compiler) (h header, err error) {
	if h.typedefs, err = readTypedefs(cc); err != nil {
		return h, err
	}
	if h.macros, err = readMacros(cc); err != nil {
		return h, err
	}
	h.functions, err = readFunctions(cc)
	return h, err
}

func readTypedefs(cc *compiler) ([]*dwarf.TypedefType, error) {
	object, err := cc.build("", "-c", "-g", "-fno-eliminate-unused-debug-types")
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(object)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := file.DWARF()
	if err != nil {
		return nil, err
	}

	var typedefs []*dwarf.TypedefType
	lines := map[*dwarf.TypedefType]int64{}
	for r := data.Reader(); ; {
		entry, err := r.Next()
		if err != nil {
			return nil, err
		}
		if entry == nil {
			break
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		if entry.Tag != dwarf.TagTypedef || !isCUDAType(name) {
			continue
		}
		t, err := data.Type(entry.Offset)
		if err != nil {
			return nil, err
		}
		typedef := t.(*dwarf.TypedefType)
		typedefs = append(typedefs, typedef)
		lines[typedef], _ = entry.Val(dwarf.AttrDeclLine).(int64)
	}
	// The order of the entries is gcc's own business.
	slices.SortStableFunc(typedefs, func(a, b *dwarf.TypedefType) int { return cmp.Compare(lines[a], lines[b]) })
	return typedefs, nil
}

func isCUDAType(name string) bool {
	return strings.HasPrefix(name, "CU") || strings.HasPrefix(name, "cl_")
}

var defineRE = regexp.MustCompile(`(?m)^#define ((?:CU|CUDA|RESOURCE_ABI)_\w+) (\S.*)$`)

func readMacros(cc *compiler) ([]macro, error) {
	text, err := cc.gcc("", "-E", "-P", "-dD")
	var macros []macro
	for _, m := range defineRE.FindAllStringSubmatch(text, -1) {
		macros = append(macros, macro{m[1], strings.TrimSpace(m[2])})
	}
	return macros, err
}
