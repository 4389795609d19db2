package results

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSummarize(t *testing.T) {
	all := []Result{{"a", 10, 10}, {"b", 80, 10}, {Name: "c"}, {"d", 5, 10}, {"e", 40, 10}}
	s := Summarize(all)
	assert.Equal(t, []Result{all[1], all[4], all[0], all[3]}, s.Ranked)
	assert.Equal(t, "4 measured, 1 failed; ratio: geometric mean 2.000, median 2.500, worst 8.000 (b)", s.String())
	assert.InDelta(t, 1, Summarize(all[:4]).Median, 1e-12)
	assert.Equal(t, "0 measured, 1 failed", Summarize(all[2:3]).String())
}

func TestRecord(t *testing.T) {
	assert.Equal(t, []string{"a", "550.0", "500.0", "1.100"}, Result{"a", 550, 500}.Record())
	assert.Equal(t, []string{"a", "", "", ""}, Result{Name: "a"}.Record())
}
