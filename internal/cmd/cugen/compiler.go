package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// compiler runs gcc on programs that include cuda.h.
type compiler struct {
	include string // the folder of cuda.h
	scratch string
}

func newCompiler(toolkit string) (*compiler, error) {
	headers, _ := filepath.Glob(filepath.Join(toolkit, "targets", "*", "include", "cuda.h"))
	if len(headers) == 0 {
		return nil, fmt.Errorf("%s has no targets/*/include/cuda.h", toolkit)
	}
	scratch, err := os.MkdirTemp("", "cugen")
	return &compiler{filepath.Dir(headers[0]), scratch}, err
}

func (c *compiler) close() { _ = os.RemoveAll(c.scratch) }

// gcc runs the compiler on cuda.h followed by source, and returns what it prints.
func (c *compiler) gcc(source string, flags ...string) (string, error) {
	file := filepath.Join(c.scratch, "main.c")
	if err := os.WriteFile(file, []byte("#include <cuda.h>\n"+source), 0o644); err != nil {
		return "", err
	}
	return output("gcc", append(flags, "-std=c11", "-I", c.include, file)...)
}

// build is gcc for an object or a program, and returns its path.
func (c *compiler) build(source string, flags ...string) (string, error) {
	out := filepath.Join(c.scratch, "out")
	_, err := c.gcc(source, append(flags, "-o", out)...)
	return out, err
}

func (c *compiler) read(header string) (string, error) {
	text, err := os.ReadFile(filepath.Join(c.include, header))
	return string(text), err
}
