package codegen

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// variable is a global in the space that package opt chose for it.
type variable struct {
	global *ir.Global
	space  ir.Space
}

// global declares g if it is new, and returns its name.
func (m *module) global(g *ir.Global, space ir.Space) string {
	if name, ok := m.globals[variable{g, space}]; ok {
		return name
	}
	name := identifier("v", len(m.globals), g.Name)
	m.globals[variable{g, space}] = name
	align := max(g.Align, ir.VariableAlign)
	switch {
	case g.Shared && g.Size < 0:
		fmt.Fprintf(&m.variables, ".extern .shared .align %d .b8 %s[];\n", align, name)
	case g.Shared:
		fmt.Fprintf(&m.variables, ".shared .align %d .b8 %s[%d];\n", align, name, max(g.Size, 1))
		m.sharedBytes = (m.sharedBytes+align-1)/align*align + max(g.Size, 1)
	default:
		words := m.initializer(g) // declares what g points to first
		fmt.Fprintf(&m.variables, ".%v .align %d .u64 %s[%d] = {%s};\n", space, align, name, len(words), joinLines(words))
	}
	return name
}

// initializer returns g's data as 64-bit words.
func (m *module) initializer(g *ir.Global) []string {
	data := make([]byte, (max(g.Size, 1)+7)&^7)
	copy(data, g.Data)
	words := make([]string, len(data)/8)
	for i := range words {
		words[i] = "0x" + strconv.FormatUint(binary.LittleEndian.Uint64(data[8*i:]), 16)
	}
	for _, r := range g.Pointers {
		words[r.Offset/8] = fmt.Sprintf("generic(%s)+%d", m.global(r.Target, ir.GlobalSpace), r.Addend)
	}
	return words
}

func joinLines(words []string) string {
	const perLine = 6
	var s strings.Builder
	for i, w := range words {
		if i > 0 {
			s.WriteByte(',')
		}
		if i%perLine == 0 && len(words) > perLine {
			s.WriteString("\n\t")
		} else if i > 0 {
			s.WriteByte(' ')
		}
		s.WriteString(w)
	}
	return s.String()
}
