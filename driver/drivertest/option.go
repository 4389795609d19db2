package drivertest

import (
	"io"
	"testing"

	"github.com/purecuda/purecuda/internal/backend/host"
)

// An Option changes an emulated GPU.
type Option func(*options)

type options struct {
	config     host.Config
	failCall   int
	allowLeaks bool
}

func applyOptions(t testing.TB, opts []Option) options {
	t.Helper()
	strict, err := host.StrictByDefault()
	if err != nil {
		t.Fatalf("drivertest: %v", err)
	}
	o := options{config: host.Config{StepLimit: 1 << 26, Strict: strict}}
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	if c := o.config; c.Memory < 0 || c.StepLimit < 0 || o.failCall < 0 {
		t.Fatalf("drivertest: an option is negative: MemoryLimit(%d), StepLimit(%d), FailCall(%d)", c.Memory, c.StepLimit, o.failCall)
	}
	return o
}

// Strict adds checks that older tests may not pass:
//
//   - races on global memory within a launch;
//   - a value from uninitialised memory that decides a branch or an address, or goes into a result that is stored;
//   - a race on shared memory that only a vote, a shuffle or volatile stands against;
//   - a write to memory that the same launch reads through the read-only cache;
//   - a missing Wait around [driver.Stream.Do].
//
// PURECUDA_STRICT=1 gives it to every emulated GPU. Kernels in Go always get the first four.
func Strict() Option { return func(o *options) { o.config.Strict = true } }

// AllowRaces stops the search for races within the named kernels, on global and on shared memory,
// and through the read-only cache. It is for harmless races in code that is not yours to change.
// A name is the one that a report gives, the one in the PTX, or that of a template, for all its instances.
func AllowRaces(kernels ...string) Option {
	return func(o *options) { o.config.AllowRaces = append(o.config.AllowRaces, kernels...) }
}

// MemoryLimit gives the device that many bytes. The default, and 0, is half of the host's memory.
func MemoryLimit(bytes int) Option { return func(o *options) { o.config.Memory = bytes } }

// FailCall makes the device's nth driver call fail with CUDA_ERROR_UNKNOWN, counting from 1. The device stays usable.
// One call of purecuda may make several; those that only give something back do not count.
func FailCall(n int) Option { return func(o *options) { o.failCall = n } }

// StepLimit makes it a fault for one warp to run more instructions than that in one launch,
// which ends an endless kernel. The default is 2^26, and 0 lifts the limit.
func StepLimit(instructions int) Option {
	return func(o *options) { o.config.StepLimit = int64(instructions) }
}

// NoPeerAccess keeps the devices from reaching each other's memory, as most consumer cards cannot.
func NoPeerAccess() Option { return func(o *options) { o.config.NoPeers = true } }

// Output sends what kernels print to w instead of standard output.
func Output(w io.Writer) Option { return func(o *options) { o.config.Stdout = w } }

// AllowLeaks lets the test leave things to the garbage collector.
func AllowLeaks() Option { return func(o *options) { o.allowLeaks = true } }
