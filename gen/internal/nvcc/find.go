// Package nvcc finds and runs NVIDIA's compiler, and makes its output the same
// on every run and in every folder.
package nvcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// oldestArch is the oldest architecture that the device header supports.
const oldestArch = 60

var errMissing = errors.New(`nvcc was not found by -nvcc, $NVCC, $PATH or $CUDA_HOME.
Only generating needs it, and it needs no GPU. Install the CUDA toolkit, or just the compiler:
	micromamba create -y -p ~/cuda -c conda-forge cuda-version=12.1 cuda-nvcc-impl
	export NVCC=~/cuda/bin/nvcc`)

// Compiler is the absolute path of an nvcc, or of a script that runs one.
type Compiler string

// Find returns the compiler named by flag or else by $NVCC. Where both are
// empty it looks in $PATH, then under $CUDA_HOME, then under $CUDA_PATH, which
// the Windows installer sets.
func Find(flag string) (Compiler, error) {
	for _, named := range [][2]string{{"-nvcc", flag}, {"$NVCC", os.Getenv("NVCC")}} {
		if named[1] == "" {
			continue
		}
		c, err := look(named[1])
		if err != nil {
			return "", fmt.Errorf("%s: %w\n%w", named[0], err, errMissing)
		}
		return c, nil
	}
	candidates := []string{"nvcc"}
	for _, home := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")} {
		if home != "" {
			candidates = append(candidates, filepath.Join(home, "bin", "nvcc"))
		}
	}
	for _, name := range candidates {
		if c, err := look(name); err == nil {
			return c, nil
		}
	}
	return "", errMissing
}

func look(name string) (Compiler, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	path, err = filepath.Abs(path)
	return Compiler(path), err
}

// DefaultArch returns the oldest architecture that both the compiler and the
// device header support, such as "60". Its PTX runs on every later GPU.
func (c Compiler) DefaultArch(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, string(c), "--list-gpu-arch").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s --list-gpu-arch: %w\n%s", c, err, strings.TrimSpace(string(out)))
	}
	oldest := 0
	for name := range strings.FieldsSeq(string(out)) {
		number, ok := strings.CutPrefix(name, "compute_")
		n, err := strconv.Atoi(number)
		if ok && err == nil && n >= oldestArch && (oldest == 0 || n < oldest) {
			oldest = n
		}
	}
	if oldest == 0 {
		return "", fmt.Errorf("%s --list-gpu-arch lists nothing from compute_%d on: is it nvcc?", c, oldestArch)
	}
	return strconv.Itoa(oldest), nil
}
