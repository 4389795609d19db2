package bindgen

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	for _, tt := range []struct {
		name       func(string) string
		text, want string
	}{
		{Exported, "box_blur", "BoxBlur"},
		{Exported, "computeNTT", "ComputeNTT"},
		{Exported, "MAX_COUNT", "MaxCount"},
		{Exported, "blockId", "BlockID"},
		{Exported, "row_ids", "RowIDs"},
		{Exported, "conv_3_3", "Conv3x3"},
		{Exported, "__x", "X"},
		{Exported, "3d", "X3d"},
		{Exported, "größe", "Größe"},
		{Exported, "変換", "X変換"},
		{Unexported, "NTTForward", "nttForward"},
		{Unexported, "my kernel", "myKernel"},
		{Unexported, "id_map", "idMap"},
		{Unexported, "_1", "x1"},
		{Unexported, "_", "x"},
		{ParamName, "d_A", "dA"},
		{ParamName, "N", "n"},
		{ParamName, "func", "funcArg"},
		{ParamName, "Len", "lenArg"},
	} {
		assert.Equal(t, tt.want, tt.name(tt.text), tt.text)
	}
}

func TestClaim(t *testing.T) {
	scope := Scope{}
	for _, want := range []string{"s", "stream", "stream2", "stream3"} {
		assert.Equal(t, want, scope.Claim("s", "stream"))
	}
}
