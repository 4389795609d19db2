package naming

import (
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/internal/bindgen"
)

func TestNames(t *testing.T) {
	for _, tt := range []struct {
		name       func(string) string
		text, want string
	}{
		{Function, "image::blur<float,3>", "ImageBlurFloat32x3"},
		{Function, "tile<4U, 8UL>", "Tile4x8"},
		{Function, "sum<unsigned long long, ns::Add, -1, true>", "SumUint64AddNeg1True"},
		{Function, "copy<const __half *, uint8_t>", "CopyConstHalfPtrUint8"},
		{Function, "mix<integer, character>", "MixIntegerCharacter"},
		{Type, "geo::point_t", "Point"},
		{Type, "Vec<int,2>", "VecInt32x2"},
	} {
		assert.Equal(t, tt.want, tt.name(tt.text), tt.text)
	}
}

func TestEnumerator(t *testing.T) {
	for _, tt := range [][3]string{
		{"Color", "Red", "ColorRed"},
		{"Color", "RED", "ColorRed"},
		{"Color", "COLOR_DEEP_BLUE", "ColorDeepBlue"},
		{"Color", "kColorRed", "ColorRed"},
		{"Color", "COLOR", "ColorColor"},
		{"BlendMode", "MODE_ADD", "BlendModeAdd"},
		{"myColor", "color_red", "myColorRed"},
	} {
		assert.Equal(t, tt[2], Enumerator(tt[0], tt[1]))
	}
}

func FuzzNamesAreIdentifiers(f *testing.F) {
	for _, seed := range []string{"", "a::b<c*,-1>", "type", "İ_ǅ", "٣", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{Function(text), Type(text), Enumerator("T", text)} {
			assert.True(t, token.IsIdentifier(name) && token.IsExported(name), name)
		}
		assert.True(t, token.IsIdentifier(bindgen.ParamName(text)), bindgen.ParamName(text))
	})
}
