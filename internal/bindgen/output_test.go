package bindgen

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteAllOrNothing(t *testing.T) {
	for _, blocked := range []string{"folder", "old/in-a-file"} {
		t.Chdir(t.TempDir())
		require.NoError(t, WriteAll([]Output{{"old", []byte("old")}, {"folder/file", nil}}))

		assert.Error(t, WriteAll([]Output{{"old", []byte("changed")}, {"new", []byte("new")}, {blocked, nil}}))
		names, err := filepath.Glob("*")
		require.NoError(t, err)
		assert.Equal(t, []string{"folder", "old"}, names)
		old, err := os.ReadFile("old")
		require.NoError(t, err)
		assert.Equal(t, "old", string(old))
	}
}
