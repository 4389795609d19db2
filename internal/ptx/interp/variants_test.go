//go:build nvcc

package interp

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestCompilerVariants runs the test kernels as each compiler makes them with each
// set of options. It needs nvcc, and a minute.
func TestCompilerVariants(t *testing.T) {
	for _, variant := range []string{
		"--cuda=12.1 -arch=compute_70 -O3", "--cuda=12.1 -arch=compute_70 -G", "--cuda=12.1 -arch=compute_75 -use_fast_math",
		"--cuda=12.1 -arch=compute_80 -G", "--cuda=12.1 -arch=compute_90 -O3", "--cuda=12.1 -arch=compute_90 -G",
		"--cuda=13.0 -arch=compute_75 -O3", "--cuda=13.0 -arch=compute_80 -G", "--cuda=13.0 -arch=compute_89 -use_fast_math",
		"--cuda=13.0 -arch=compute_90 -O3", "--cuda=13.0 -arch=compute_86 -G", "--cuda=13.0 -arch=compute_120 -O3",
	} {
		t.Run(variant, func(t *testing.T) {
			compile := func(source string) string {
				path := filepath.Join(t.TempDir(), "out.ptx")
				log, err := exec.Command("testdata/compile.sh", append([]string{source, path}, strings.Fields(variant+" -lineinfo")...)...).CombinedOutput()
				require.NoError(t, err, "%s", log)
				ptx, err := os.ReadFile(path)
				require.NoError(t, err)
				return string(ptx)
			}
			checkCorrectKernels(t, compile("correct.cu"))
			checkPlantedBugs(t, compile("bugs.cu"))
			checkStrictBugs(t, compile("strict.cu"))
		})
	}
}
