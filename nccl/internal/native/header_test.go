package native

import (
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/nccl/internal/link"
)

// TestConstantsAndLayoutsMatchTheHeader compares with what testdata/facts.sh has recorded from nccl.h.
func TestConstantsAndLayoutsMatchTheHeader(t *testing.T) {
	ours := map[string]int64{
		"sizeof(ncclUniqueId)": int64(unsafe.Sizeof(link.ID{})), "sizeof(ncclResult_t)": int64(unsafe.Sizeof(success)),
		"sizeof(ncclComm_t)": int64(unsafe.Sizeof(handle(0))),
		"config.magic":       configMagic, "NCCL_CONFIG_UNDEF_INT": undefined, "NCCL_VERSION(2,18,0)": oldestVersion,
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[config]()) {
		if field.Name != "_" {
			ours["offset."+field.Name], ours["size."+field.Name] = int64(field.Offset), int64(field.Type.Size())
		}
	}
	for code, name := range resultNames {
		ours[name] = int64(code)
	}
	for op := link.Sum; op.Valid(); op++ {
		ours["nccl"+op.String()] = int64(op)
	}
	for kind := link.Int8; kind <= link.BFloat16; kind++ {
		ours["nccl"+strings.ToUpper(kind.String()[:1])+kind.String()[1:]] = int64(kind)
	}

	header := recordedFacts(t)
	assert.Equal(t, header, ours)
	assert.EqualValues(t, header["ncclSuccess"], success)
	assert.EqualValues(t, header["ncclInProgress"], inProgress)
}

func recordedFacts(t *testing.T) map[string]int64 {
	text, err := os.ReadFile("testdata/facts.txt")
	require.NoError(t, err)
	facts := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); words[0] != "#" {
			facts[words[0]], err = strconv.ParseInt(words[1], 10, 64)
			require.NoError(t, err)
		}
	}
	return facts
}
