package debuginfo

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/nvcc"
)

var fileDirective = regexp.MustCompile(`^\.file\s+(\d+)\s+"(.*)"`)

var dataWidths = map[string]int{".b8": 1, ".b16": 2, ".b32": 4, ".b64": 8}

// assemble returns the bytes of each .section in nvcc's PTX, and the path of each .file by its number.
// The address of a function or a variable comes out as 0.
func assemble(ptx string) (sections map[string][]byte, files map[int]string, err error) {
	sections, files = map[string][]byte{}, map[int]string{}
	labels := map[string]int{}
	type reference struct {
		section, label string
		at             int
	}
	var references []reference
	section := ""
	for line := range strings.Lines(ptx) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " //")
		directive, rest := line, ""
		if i := strings.IndexAny(line, " \t"); i >= 0 {
			directive, rest = line[:i], strings.TrimSpace(line[i:])
		}
		switch width := dataWidths[directive]; {
		case directive == ".file":
			if m := fileDirective.FindStringSubmatch(line); m != nil {
				number, _ := strconv.Atoi(m[1])
				files[number] = nvcc.PlainPath(m[2])
			}
		case directive == ".section":
			section = strings.TrimRight(rest, " \t{")
		case section == "":
		case line == "}":
			section = ""
		case strings.HasSuffix(line, ":"):
			labels[strings.TrimSuffix(line, ":")] = len(sections[section])
		case width > 0:
			for item := range strings.SplitSeq(rest, ",") {
				label, value, err := dataItem(strings.TrimSpace(item))
				if err != nil {
					return nil, nil, fmt.Errorf("section %s: %w", section, err)
				}
				data := sections[section]
				if label != "" && width == 4 {
					references = append(references, reference{section, label, len(data)})
				}
				sections[section] = binary.LittleEndian.AppendUint64(data, value)[:len(data)+width]
			}
		}
	}
	for _, r := range references {
		offset := sections[r.section][r.at:]
		binary.LittleEndian.PutUint32(offset, binary.LittleEndian.Uint32(offset)+uint32(labels[r.label]))
	}
	return sections, files, nil
}

// dataItem reads a number, a label, or a label plus a number.
func dataItem(item string) (label string, value uint64, err error) {
	if item != "" && !strings.ContainsAny(item[:1], "-0123456789") {
		var hasOffset bool
		if label, item, hasOffset = strings.Cut(item, "+"); !hasOffset {
			return label, 0, nil
		}
	}
	digits, negative := strings.CutPrefix(item, "-")
	if value, err = strconv.ParseUint(digits, 0, 64); negative {
		value = -value
	}
	return label, value, err
}
