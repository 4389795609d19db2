package cu

import (
	"reflect"
	"strconv"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

type cConstant struct {
	name      string
	got, want int64
}

type cType struct {
	name        string
	value       any // points to the Go type
	size, align uintptr
	fields      []cField
}

type cField struct {
	name         string
	value        any // points into the cType's value
	offset, size uintptr
}

func TestConstantsMatchC(t *testing.T) {
	for _, c := range cConstants {
		assert.Equal(t, c.want, c.got, c.name)
	}
}

func TestLayoutsMatchC(t *testing.T) {
	if strconv.IntSize != 64 {
		t.Skip("CUDA needs a 64-bit processor")
	}
	for _, c := range cTypes() {
		v := reflect.ValueOf(c.value)
		assert.Equal(t, c.size, v.Type().Elem().Size(), "size of %s", c.name)
		if c.name != "CUtensorMap" {
			assert.Equal(t, c.align, uintptr(v.Type().Elem().Align()), "alignment of %s", c.name)
		}
		for _, f := range c.fields {
			field := reflect.ValueOf(f.value)
			assert.Equal(t, f.offset, field.Pointer()-v.Pointer(), "offset of %s.%s", c.name, f.name)
			assert.Equal(t, f.size, field.Type().Elem().Size(), "size of %s.%s", c.name, f.name)
		}
	}
}

// The package's documentation relies on the allocator for the alignment that the type cannot state.
func TestNewTensorMapIsAligned(t *testing.T) {
	maps := make([]*TensorMap, 100)
	for i := range maps {
		maps[i] = new(TensorMap)
		assert.Zero(t, uintptr(unsafe.Pointer(maps[i]))%128)
	}
}
