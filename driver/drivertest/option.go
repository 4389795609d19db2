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
	o := options{config: host.Config{StepLimit: 1 << 26}}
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
