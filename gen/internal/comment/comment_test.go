package comment

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

// Each source declares the name "it", on the last line that holds that word.
var docs = []struct{ name, source, want string }{
	{"line comments", "// One.\n//\n// Two.\n__global__ void it();", "One.\n\nTwo."},
	{"a BOM and CRLF", "\uFEFF// One.\r\n// Two.\r\nvoid it();\r\n", "One.\nTwo."},
	{"a head of several lines", "// Doc.\ntemplate <class A,  // first\n class B>\n__global__ void __launch_bounds__(2, 1)\nit();", "Doc."},
	{"indented text", "  // List:\n  //   - a\n  int it;", "List:\n  - a"},
	{"Doxygen", "/**\n * @brief Adds.\n *\n * @param[in] x the input\n */\nvoid it();", "Adds.\n\n  - x: the input"},
	{"a bare block", "/* One.\n   Two. */\nvoid it();", "One.\nTwo."},
	{"three slashes and rules", "////////\n/// Doc.\n// ------\nvoid it();", "Doc."},
	{"only the last group", "// Licence.\n\n// Doc.\nvoid it();", "Doc."},
	{"a blank line", "// Section.\n\nvoid it();", ""},
	{"the declaration before", "// Doc.\nvoid other() {}  // other\nvoid it();", ""},
	{"a directive", "// Doc.\n#define A \\\n 1\nvoid it();", ""},
	{"after a macro call", "MACRO(x)\n// Doc.\nvoid it();", "Doc."},
	{"an access label", "// Doc.\npublic:\nint it;", ""},
	{"marks in literals", "auto a = \"/*\\\"\"; auto b = '\"'; int c = 1'0; auto d = R\"x(\n/* )\" )x\";\n// Doc.\nvoid it();", "Doc."},
	{"beside a member", "struct S {\n  int it[2];  ///< Doc.\n};", "Doc."},
	{"beside the next member", "int it; int next;  // next\n", ""},
	{"a later declarator", "// Doc.\nint first, *it;", ""},
	{"a one-line struct's member", "// Doc.\nstruct S { int it; };  // S\n", ""},
	{"beside a parameter", "void it(int n,  // count\n int m);", ""},
	{"made by a macro", "// Doc.\nKERNEL(it_suffix)", "Doc."},
	{"bytes that Go refuses", "// caf\xe9\x00 \uFEFFau lait\nvoid it();", "caf\uFFFD au lait"},
}

func TestDoc(t *testing.T) {
	for _, tt := range docs {
		line := 1 + strings.Count(tt.source[:strings.LastIndex(tt.source, "it")], "\n")
		assert.Equal(t, tt.want, Parse(tt.source).Doc(line, "it"), tt.name)
	}
	assert.Empty(t, Parse("// Doc.\n").Doc(7, "it"))
}

func TestEnumeratorDoc(t *testing.T) {
	source := Parse("// Doc.\nenum E {\n  // First.\n  A,\n  B = 1 << 2,\n  C,  // Third.\n};\n// Fourth.\nint D;")
	for name, want := range map[string]string{"A": "First.", "B": "", "C": "Third.", "D": ""} {
		assert.Equal(t, want, source.EnumeratorDoc(2, name), name)
	}
}

func FuzzDoc(f *testing.F) {
	for _, tt := range docs {
		f.Add(tt.source, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, line uint8) {
		source := Parse(text)
		doc := source.Doc(int(line), "it") + source.EnumeratorDoc(int(line), "it")
		assert.True(t, utf8.ValidString(doc) && !strings.ContainsAny(doc, "\x00\r\uFEFF"), "%q", doc)
	})
}
