package compiler

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseDirective(t *testing.T) {
	for text, want := range map[string]directive{
		"for i":                                {verb: verbFor, indices: []string{"i"}},
		"for  x,_,_\treduce=+ nofma // ok":     {verb: verbFor, indices: []string{"x", "_", "_"}, reduce: "+", nofma: true},
		"kernel block=32,8 shared=a,b":         {verb: verbKernel, block: [3]int{32, 8, 1}, shared: []string{"a", "b"}},
		"kernel oneentry":                      {verb: verbKernel, oneEntry: true},
		"kernel maxblock=96 minblocks=4":       {verb: verbKernel, maxBlock: 96, minBlocks: 4},
		"kernel block=64 minblocks=4":          {verb: verbKernel, block: [3]int{64, 1, 1}, minBlocks: 4},
		"lenient\nkernel\nname=X unchecked":    {verb: verbKernel, name: "X", lenient: true, unchecked: true},
		"operator identity=fr.One commutative": {verb: verbOperator, identity: "fr.One", commutative: true},
		"kernel types=int:[2]bool,p[a,b]:byte": {verb: verbKernel, types: [][]string{{"int", "[2]bool"}, {"p[a,b]", "byte"}}},
	} {
		got, err := parseDirective(strings.Split(text, "\n"))
		require.NoError(t, err, text)
		assert.Equal(t, want, *got, text)
	}
}

func TestBadDirectives(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "must be followed at once",
		" kernel":                   "must be followed at once",
		"fro i":                     "did you mean for?",
		"Kernel":                    "did you mean kernel?",
		"unchecked":                 "options need",
		"for":                       "needs the names of its indices",
		"for reduce=+":              "needs the names of its indices",
		"for i, j":                  "no spaces",
		"for i,i":                   "named twice",
		"for i,j,k,l":               "at most 3",
		"for 1":                     "not a Go name",
		"for i\nkernel":             "both for and kernel",
		"for i uncheked":            "did you mean unchecked?",
		"for i block=32":            "block goes with kernel, not with for",
		"for i reduce = +":          "needs a value",
		"for i nofma=true":          "takes no value",
		"for i nofma\nnofma":        "given twice",
		"kernel block=0":            "not a number from 1 to 1024",
		"kernel block=64,32":        "at most 1024 threads",
		"kernel block=1,1,128":      "64 along Z",
		"kernel block=1,1,1,1":      "at most 3 axes",
		"kernel minblocks=2":        "minblocks needs block",
		"kernel maxblock=1025":      "not a number from 1 to 1024",
		"kernel block=8 maxblock=8": "exclude each other",
		"kernel minblocks=0":        "not a number from 1 to 32",
		"kernel name=a.b":           "not a Go name",
		"kernel types=int,":         "a type is missing",
		"operator identity=f()":     "not the name of a function",
	} {
		_, err := parseDirective(strings.Split(text, "\n"))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestLooksLikeDirective(t *testing.T) {
	for comment, want := range map[string]bool{
		"// purecuda:for i":            true,
		"//PureCUDA:kernel":            true,
		"//purecuda for i":             true,
		"//purecuda :kernel":           true,
		"//goptx:kernel":               true,
		"//go:purecuda kernel":         true,
		"/*purecuda:operator*/":        true,
		"// purecuda for Go, in short": false,
		"//\tpurecuda:for i":           false,
		"//go:generate go tool goptx":  false,
		"// wait for i":                false,
	} {
		assert.Equal(t, want, looksLikeDirective(comment), comment)
	}
}

func FuzzParseDirective(f *testing.F) {
	f.Add("for i,j reduce=min types=a:b,c[d,e]:f\nlenient")
	f.Add("kernel block=32,8 shared=a name=B")
	f.Add("operator identity=a.b commutative")
	f.Fuzz(func(t *testing.T, text string) {
		looksLikeDirective("//" + text)
		if d, err := parseDirective(strings.Split(text, "\n")); err == nil {
			assert.Contains(t, verbs, d.verb)
			assert.Equal(t, d.verb == verbFor, len(d.indices) > 0)
			assert.LessOrEqual(t, d.block[0]*d.block[1]*d.block[2], maxBlockThreads)
		}
	})
}
