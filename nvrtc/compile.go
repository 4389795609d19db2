package nvrtc

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// Compile compiles CUDA C++ source.
//
// Without [Device] or [Arch] it makes PTX for compute_60, or for the oldest architecture
// after that which the library supports. The language is C++17 unless [Flags] names another.
// A fault in the source or the flags is a [*CompileError].
func Compile(source string, opts ...Option) (*Program, error) {
	p, err := compile(source, opts)
	return p, errs.In("nvrtc.Compile", err)
}

func compile(source string, opts []Option) (*Program, error) {
	cfg, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	if source, err = cleanSource(cfg.fileName, source); err != nil {
		return nil, err
	}
	c, err := load()
	if err != nil {
		return nil, err
	}
	t, err := cfg.target(c)
	if err != nil {
		return nil, err
	}

	u, err := cfg.newUnit(source)
	if err != nil {
		return nil, err
	}
	defer u.destroy()
	compileErr := u.compile(cfg.commandLine(t.arch))
	log, err := u.output(&procGetProgramLogSize, &procGetProgramLog)
	if s := status(0); errors.As(compileErr, &s) {
		return nil, &CompileError{Status: s.Error(), Log: text(log)}
	}
	if err := errors.Join(compileErr, err); err != nil {
		return nil, err
	}
	return collect(u, t, text(log), cfg.names)
}

func (cfg *config) newUnit(source string) (unit, error) {
	names := slices.Sorted(maps.Keys(cfg.headers))
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = cfg.headers[name]
	}
	u, err := newUnit(source, cfg.fileName, names, texts)
	if err != nil {
		return 0, err
	}
	for _, expr := range cfg.names {
		if err := u.addName(expr); err != nil {
			u.destroy()
			return 0, fmt.Errorf("%q: %w", expr, err)
		}
	}
	return u, nil
}

func (cfg *config) commandLine(arch string) []string {
	flags := []string{"--gpu-architecture=" + arch}
	if !hasFlag(cfg.flags, "-std", "--std") {
		flags = append(flags, "--std=c++17") // NVRTC 11 defaults to an older one
	}
	return append(flags, cfg.flags...)
}

// collect copies everything out of a compiled unit.
func collect(u unit, t target, log string, exprs []string) (*Program, error) {
	p := &Program{arch: t.arch, log: log, names: map[string]string{}}
	ptx, err := u.output(&procGetPTXSize, &procGetPTX)
	if err != nil {
		return nil, err
	}
	p.ptx = t.withISA(text(ptx))
	if strings.HasPrefix(t.arch, "sm_") {
		if p.cubin, err = u.output(&procGetCUBINSize, &procGetCUBIN); err != nil {
			return nil, err
		}
	}
	if p.ptx == "" && len(p.cubin) == 0 {
		return nil, badArgument("with these flags NVRTC makes neither PTX nor a cubin")
	}
	for _, expr := range exprs {
		if p.names[expr], err = u.loweredName(expr); err != nil {
			return nil, fmt.Errorf("%q: %w", expr, err)
		}
	}
	return p, nil
}

// text drops the final NUL of a C string.
func text(b []byte) string { return string(bytes.TrimRight(b, "\x00")) }
