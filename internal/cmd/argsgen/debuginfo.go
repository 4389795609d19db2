package main

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The values of the constants reach the debug information as the members of an enum that an extra kernel takes.
const valuesEnum, valuePrefix = "ArgsgenValues", "value_of_"

// compile returns a cubin, with debug information, of all the .cu files in folder. They are one translation unit,
// so their structs have distinct names, as they must in Go.
func compile(nvcc, folder string, constants []constant) ([]byte, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var unit strings.Builder
	fmt.Fprintf(&unit, "#include %q\n", constantsHeader)
	for _, file := range files {
		if filepath.Ext(file.Name()) == ".cu" {
			fmt.Fprintf(&unit, "#include %q\n", file.Name())
		}
	}
	fmt.Fprintf(&unit, "enum %s : long long {\n", valuesEnum)
	for _, c := range constants {
		fmt.Fprintf(&unit, "%s%s = %[2]s,\n", valuePrefix, c.name)
	}
	fmt.Fprintf(&unit, "};\nextern \"C\" __global__ void argsgen_values(%s values) {}\n", valuesEnum)

	scratch, err := os.MkdirTemp("", "argsgen")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	source, cubin := filepath.Join(scratch, "all.cu"), filepath.Join(scratch, "all.cubin")
	if err := os.WriteFile(source, []byte(unit.String()), 0o600); err != nil {
		return nil, err
	}
	if out, err := exec.Command(nvcc, "-cubin", "-G", "-w", "-arch=sm_60", "-I", folder, "-o", cubin, source).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", nvcc, err, out)
	}
	return os.ReadFile(cubin)
}

// kernelParams returns the types of the parameters of the extern "C" functions in a cubin.
func kernelParams(cubin []byte) ([]dwarf.Type, error) {
	data, err := openDWARF(cubin)
	if err != nil {
		return nil, fmt.Errorf("reading the cubin: %w", err)
	}
	const attrSymbol = dwarf.Attr(0x2007) // DW_AT_MIPS_linkage_name, where nvcc puts it
	var params []dwarf.Type
	for entries := data.Reader(); ; {
		e, err := entries.Next()
		if e == nil || err != nil {
			return params, err
		}
		switch {
		case e.Tag == dwarf.TagCompileUnit:
		case e.Tag == dwarf.TagSubprogram && e.Val(attrSymbol) != nil && e.Val(attrSymbol) == e.Val(dwarf.AttrName):
			// Its name is not mangled. Its parameters are the next entries.
		case e.Tag == dwarf.TagFormalParameter:
			if offset, ok := e.Val(dwarf.AttrType).(dwarf.Offset); ok {
				t, err := data.Type(offset)
				if err != nil {
					return nil, err
				}
				params = append(params, t)
			}
		default:
			entries.SkipChildren()
		}
	}
}

func openDWARF(cubin []byte) (*dwarf.Data, error) {
	// nvcc puts its own version where debug/elf insists on ELF's.
	const versionOffset = 20
	if len(cubin) < versionOffset+4 {
		return nil, errors.New("it is cut short")
	}
	binary.LittleEndian.PutUint32(cubin[versionOffset:], uint32(elf.EV_CURRENT))
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, err
	}
	return file.DWARF()
}
