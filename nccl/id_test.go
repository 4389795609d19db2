package nccl_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

// gpuID is the text of an ID for real GPUs, which must stay readable from one release to the next.
var gpuID = func() string {
	text := "nccl1:" + strings.Repeat("0f", 128)
	return fmt.Sprintf("%s:%08x", text, crc32.ChecksumIEEE([]byte(text)))
}()

func TestIDSurvivesItsText(t *testing.T) {
	id := testkit.Must(nccl.NewID(driver.CPU()))
	assert.NotEqual(t, id, testkit.Must(nccl.NewID(driver.CPU())))
	for _, text := range []string{id.String(), id.String() + "\n", "\ufeff " + id.String() + "\r\n"} {
		var got nccl.ID
		require.NoError(t, got.UnmarshalText([]byte(text)))
		assert.Equal(t, id, got)
	}

	var got struct{ ID nccl.ID }
	require.NoError(t, json.Unmarshal([]byte(`{"ID":"`+gpuID+`"}`), &got))
	assert.Equal(t, strings.Repeat("\x0f", 128), string(nccl.RawID(got.ID)))
	assert.JSONEq(t, `{"ID":"`+gpuID+`"}`, string(testkit.Must(json.Marshal(got))))
}

func TestMalformedIDs(t *testing.T) {
	id := testkit.Must(nccl.NewID(driver.CPU()))
	before := id
	for text, want := range map[string]string{
		"":                                    `ID.UnmarshalText: the text does not start with "nccl1:"`,
		gpuID[1:]:                             "so it is no ID",
		gpuID[:100]:                           "the ID has 100 characters, want 271",
		gpuID + gpuID:                         "the ID has 542 characters",
		strings.Replace(gpuID, "0f", "0e", 1): "its checksum does not match",
		strings.Replace(gpuID, "0f", "zz", 1): "damaged",
		"emulated1" + gpuID[5:]:               "damaged",
	} {
		testkit.Refused(t, id.UnmarshalText([]byte(text)), driver.ErrArgument, want)
		assert.Equal(t, before, id)
	}
	testkit.Refused(t, testkit.Err(nccl.ID{}.MarshalText()), driver.ErrArgument, "the zero ID")
	testkit.Refused(t, (*nccl.ID)(nil).UnmarshalText([]byte(gpuID)), driver.ErrArgument, "nil")
	assert.Empty(t, nccl.ID{}.String())
}

func FuzzID(f *testing.F) {
	f.Add(gpuID)
	f.Add("nccl1::")
	f.Fuzz(func(t *testing.T, text string) {
		var id nccl.ID
		if id.UnmarshalText([]byte(text)) == nil {
			assert.Equal(t, strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), id.String())
		} else {
			assert.Zero(t, id)
		}
	})
}
