package cases

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/algotable"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
	"github.com/purecuda/purecuda/internal/optable"
)

const header = "name,op,elem,rows,cols,a,b,srcoffset,srcgap,dstoffset,dstgap,dims,axes\n"

func builtin(t testing.TB) []Case {
	all, err := Builtin()
	require.NoError(t, err)
	return all
}

func TestBuiltinHasEveryOperation(t *testing.T) {
	fromExamples, err := withEveryOperation(nil)
	require.NoError(t, err)
	for _, c := range fromExamples {
		assert.InEpsilon(t, 2<<30, floorOf(t, c), 0.55, c.Name)
	}
	for _, all := range [][]Case{builtin(t), fromExamples} {
		for _, op := range optable.Benchmarked() {
			assert.True(t, slices.ContainsFunc(all, func(c Case) bool { return c.Op == op.Op }), op.Op)
		}
	}
}

// Users name a random case by its seed and number, as the committed results do.
func TestSweepDrawsTheCommittedCases(t *testing.T) {
	for part, all := range map[string][]Case{
		"sweep-large-301": OfLayout(optable.Large.Sweep(300, 301)),
		"sweep-small":     OfLayout(optable.Small.Sweep(300, 301)),
		"sweep-algo":      AlgorithmSweep(100, 301, optable.Large),
	} {
		want, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "bench", "results", part+".cases.csv"))
		require.NoError(t, err)
		var got strings.Builder
		require.NoError(t, Write(&got, all))
		assert.Equal(t, string(want), got.String())
	}
}

func TestRead(t *testing.T) {
	file, err := Read(strings.NewReader("Our shapes\r\n\r\nName;Op;Elem;Rows;Cols;A;Src Gap;dst_offset;Dims;Axes;Owner\r\n" +
		"Open;SelectRowsTransposed;4;1.048.576;256;100;3;1;;;us\r\n;;;\r\nheads;PERMUTE;2;;;;;;8 x 16 x 4;0 2 1\r\n"))
	require.NoError(t, err)
	assert.Equal(t, File{Ignored: []string{"owner"}, Cases: OfLayout([]optable.Case{
		{Name: "Open", Op: optable.Gather, Elem: 4, Rows: 1 << 20, Cols: 256, A: 100, Src: optable.Placement{Gap: 3}, Dst: optable.Placement{Offset: 1}},
		{Name: "heads", Op: optable.Permute, Elem: 2, Dims: []int{8, 16, 4}, Axes: []int{0, 2, 1}},
	})}, file)
}

func TestReadAlgorithms(t *testing.T) {
	file, err := Read(strings.NewReader("name,op,elem,rows,cols,a,With,data\nt,transpose,4,2,3,,Ann,old\nk,TopK,Float32,9,2,3,,Sorted\ns,scan,uint8,5,1,,MAX\n"))
	require.NoError(t, err)
	assert.Equal(t, File{Ignored: []string{}, Cases: []Case{
		{Case: optable.Case{Name: "t", Op: optable.Transpose, Elem: 4, Rows: 2, Cols: 3}},
		{optable.Case{Name: "k", Op: "topk", Rows: 9, Cols: 2, A: 3}, algotable.Variant{Type: "float32", Data: "sorted"}},
		{optable.Case{Name: "s", Op: "scan", Rows: 5, Cols: 1}, algotable.Variant{Type: "uint8", With: "max"}},
	}}, file)
}

// Version 1 of the format has no such columns, so its files may use them for notes.
func TestColumnsOfAlgorithmsAreIgnoredWithoutOne(t *testing.T) {
	file, err := Read(strings.NewReader("name,op,elem,rows,cols,with,data\nt,transpose,4,2,3,Ann,old\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"with", "data"}, file.Ignored)
	var written strings.Builder
	require.NoError(t, Write(&written, file.Cases))
	assert.Equal(t, header+"t,transpose,4,2,3,,,,,,,,\n", written.String())
}

var refusals = map[string]string{
	",copy,4,2,2":                         "the name is missing",
	"good,copy,4,2,2":                     `line 2 has the name "good" too`,
	"\"x\ny\",copy,4,2,2":                 "holds a line break",
	"Total,,9":                            "the op is missing",
	" #x,copy,4,2,2":                      "starts as a comment does",
	"x,flip,4,2,2":                        `op "flip" is not one of bitreverse, `,
	"x,copy,65,2,2":                       "elem is 65, want 1 to 64 bytes",
	"x,copy,4,two,2":                      `rows: "two" is not a whole number`,
	"x,copy,4,2":                          "cols is missing or 0, but copy needs it as the number of columns",
	"x,copy,4,2,2,7":                      "a is 7, but copy takes none",
	"x,copy,4,2,2,,,,,,,2x2":              "copy takes no dims or axes",
	"x,copy,4,9223372036854775807,2":      "rows is 9223372036854775807, want 0 to",
	"x,copy,4,4294967296,4294967296":      "more than the limit of 17592186044416 bytes",
	"x,fill,4,2,2,,,1":                    "srcoffset is 1, but fill takes none",
	"x,transposeinplace,4,2,2,,,,,,1":     "dstgap is 1, but transposeinplace takes none",
	"x,pad,4,8,2,7":                       "a and b make dst 7x2, which does not hold the 8x2 source",
	"x,rotatepad,4,8,2,3,4":               "the domain (a) is 3, which does not divide the 8 rows",
	"x,rotatepad,4,8,2,4,3":               "the padded size (b) is 3, less than the domain (a) of 4",
	"x,lift,4,8,2,4,9":                    "the height (a) is 4 and the rows to fill (b) are 9 of 8",
	"x,collapse,4,8,2,0":                  "collapse needs it as the step",
	"x,gather,1,4294967296,1,5":           "an index has 32 bits",
	"x,split,16,8,2,3":                    "3 limbs (a) do not divide an element of 16 bytes",
	"x,bitreverse,4,12,2":                 "rows is 12, want a power of two",
	"x,uploadrows,4,2,2,2":                "a is 2, want 1 for a plain Go slice",
	"x,sort,4,8,1":                        `elem is "4", but sort takes float32, `,
	"x,sort,uint8,8,2":                    "cols is 2, but sort takes 1 to 1",
	"x,topk,uint8,8,2,9":                  "a is 9, but topk takes 1 to 8",
	"x,scan,uint8,4294967295,4294967295":  "more than the limit of",
	"x,permute,4":                         "dims is [], want 1 to 8 sizes",
	"x,permute,4,,,,,,,,,2x3x4,0 1 1":     "axes is [0 1 1], want each of 0 to 2 once",
	"x,permute,4,,,,,,,,,\"2,3\",\"1,0\"": `dims: "2,3" is not a list of whole numbers such as "2x3x1"`,
}

func TestReadNamesLineAndCause(t *testing.T) {
	for line, want := range refusals {
		_, err := Read(strings.NewReader(header + "good,copy,4,2,2\n" + line))
		assert.ErrorContains(t, err, "line 3: ", line)
		assert.ErrorContains(t, err, want, line)
	}
	_, err := Read(strings.NewReader(header))
	assert.EqualError(t, err, "no case follows the header on line 1")
}

// FuzzRead checks that a file is either refused, or has cases that survive writing and scaling.
func FuzzRead(f *testing.F) {
	var sweep bytes.Buffer
	require.NoError(f, Write(&sweep, append(OfLayout(optable.Large.Sweep(30, 1)), AlgorithmSweep(30, 1, optable.Small)...)))
	for _, seed := range []string{layoutCases, moreCases, algorithmCases, sweep.String()} {
		f.Add(seed)
	}
	for line := range refusals {
		f.Add(header + line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if slices.ContainsFunc(file.Cases, func(c Case) bool { return sheet.Text(c.Name) != c.Name }) {
			return // such a name gains an apostrophe
		}
		var written bytes.Buffer
		require.NoError(t, Write(&written, file.Cases))
		again, err := Read(&written)
		require.NoError(t, err)
		require.Equal(t, file.Cases, again.Cases)
		for _, c := range file.Cases {
			require.Positive(t, floorOf(t, c.Scaled(1e-3)))
		}
	})
}
