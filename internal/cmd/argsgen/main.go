// Command argsgen writes the Go side of what launch planning shares with the kernels of package ptx: every struct
// that a kernel takes as a parameter, and the constants of constants.cuh.
//
// It does not parse C++. nvcc compiles the kernels with debug information, and argsgen reads layouts and values from
// that. The result compiles only where Go gives every field the offset that nvcc gave it.
//
// Usage:
//
//	argsgen NVCC CUDA-FOLDER OUTPUT.go
//
// The package's name comes from $GOPACKAGE, which go generate sets.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

const constantsHeader = "constants.cuh"

func main() {
	log.SetFlags(0)
	log.SetPrefix("argsgen: ")
	if len(os.Args) != 4 {
		log.Fatal("usage: argsgen NVCC CUDA-FOLDER OUTPUT.go")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3], os.Getenv("GOPACKAGE")); err != nil {
		log.Fatal(err)
	}
}

func run(nvcc, folder, output, pkg string) error {
	if pkg == "" {
		return errors.New("GOPACKAGE is not set; run this through go generate")
	}
	header, err := os.ReadFile(filepath.Join(folder, constantsHeader))
	if err != nil {
		return err
	}
	constants, err := findConstants(string(header))
	if err != nil {
		return err
	}
	cubin, err := compile(nvcc, folder, constants)
	if err != nil {
		return err
	}
	params, err := kernelParams(cubin)
	if err != nil {
		return err
	}
	source, err := goSource(pkg, constants, params)
	if err != nil {
		return err
	}
	return os.WriteFile(output, source, 0o644)
}
