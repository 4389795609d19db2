package linking

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func groups(t *testing.T, texts ...string) ([][]int, error) {
	t.Helper()
	var objects []Object
	for i, text := range texts {
		o, err := Read(fmt.Sprint(i, ".cu"), []byte(".version 8.1\n.target sm_60\n"+text))
		require.NoError(t, err)
		objects = append(objects, o)
	}
	return Groups(objects)
}

func calls(name string) string {
	return fmt.Sprintf(".extern .func %s();\n.func from_%[1]s() { call %[1]s, (); }\n", name)
}

func defines(linkage, name string) string { return linkage + " .func " + name + "() { ret; }\n" }

func TestGroups(t *testing.T) {
	for name, tt := range map[string]struct {
		texts []string
		want  [][]int
	}{
		"apart":               {[]string{defines(".visible", "f"), defines(".visible", "f")}, [][]int{{0}, {1}}},
		"through a third":     {[]string{defines(".visible", "g"), "", calls("f"), defines(".weak", "f") + calls("g")}, [][]int{{0, 2, 3}, {1}}},
		"one library for two": {[]string{calls("f"), calls("f"), defines(".visible", "f")}, [][]int{{0, 1, 2}}},
		"weak in both":        {[]string{calls("f") + defines(".weak", "w"), defines(".visible", "f") + defines(".weak", "w")}, [][]int{{0, 1}}},
		"in an initialiser":   {[]string{".extern .global .b8 v;\n.global .u64 p = generic(v);", ".common .global .b8 v;"}, [][]int{{0, 1}}},
		"the driver's":        {[]string{calls("vprintf") + calls("cudaGraphLaunch")}, [][]int{{0}}},
		"declared and unused": {[]string{"// f is not called\n.extern .func f();\n" + defines("", "f2")}, [][]int{{0}}},
		"dynamic shared":      {[]string{".extern .shared .b8 tile[];\n.func f() { mov.u32 %r, tile; }"}, [][]int{{0}}},
	} {
		got, err := groups(t, tt.texts...)
		require.NoError(t, err, name)
		assert.Equal(t, tt.want, got, name)
	}
}

func TestWhatCannotBeLinked(t *testing.T) {
	for want, texts := range map[string][]string{
		"0.cu: it uses ns::f, which no source defines":         {calls("_ZN2ns1fEv"), defines("", "_ZN2ns1fEv")},
		"1.cu: it must be linked with 0.cu, but both define g": {calls("f") + defines(".visible", "g"), defines(".visible", "f") + defines(".visible", "g")},
		"NVIDIA's device runtime":                              {calls("__cudaCDP2LaunchDeviceV2")},
	} {
		_, err := groups(t, texts...)
		assert.ErrorContains(t, err, want)
	}
}
