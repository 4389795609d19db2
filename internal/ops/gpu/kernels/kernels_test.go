package kernels_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/ops/gpu/kernels"
	"github.com/purecuda/purecuda/ptx"
)

func embeddedText(t *testing.T) string {
	names, err := fs.Glob(ptx.Files(), "*")
	require.NoError(t, err)
	var all strings.Builder
	for _, name := range names {
		text, err := fs.ReadFile(ptx.Files(), name)
		require.NoError(t, err)
		all.Write(text)
	}
	return all.String()
}

func TestEachKernelHasAModuleOfItsOwn(t *testing.T) {
	require.Len(t, kernels.Names(), strings.Count(embeddedText(t), ".entry "))
	for _, name := range kernels.Names() {
		module := kernels.Module(name)
		assert.Equal(t, 1, strings.Count(module, ".entry "), name)
		assert.Contains(t, module, ".entry "+name+"(")
		assert.NotContains(t, module, ".local", "%s keeps an array or its arguments in memory", name)
	}
	assert.Empty(t, kernels.Module("none"))
}

func TestTheEmbeddedPTXStaysSmall(t *testing.T) { assert.Less(t, len(embeddedText(t)), 3_000_000) }
