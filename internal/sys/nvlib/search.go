package nvlib

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// InToolkit lists where to look for a library of the CUDA toolkit, given its file names, best first:
// a toolkit that the user has named, the system's search, an active conda environment, and /usr/local/cuda.
func InToolkit(files ...string) []string {
	names := underRoots(files, os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"))
	names = append(names, files...)
	names = append(names, underRoots(files, os.Getenv("CONDA_PREFIX"))...)
	if runtime.GOOS != "windows" {
		names = append(names, underRoots(files, "/usr/local/cuda")...)
	}
	return names
}

// underRoots puts the files into each library folder that the roots have.
func underRoots(files []string, roots ...string) (paths []string) {
	folders := []string{"lib64", "lib"}
	if runtime.GOOS == "windows" {
		folders = []string{`bin\x64`, "bin", `Library\bin`}
	}
	for _, root := range roots {
		for _, folder := range folders {
			dir := filepath.Join(root, folder)
			if _, err := os.Stat(dir); root == "" || err != nil {
				continue
			}
			for _, file := range files {
				paths = append(paths, filepath.Join(dir, file))
			}
		}
	}
	return paths
}

// InPython lists where the active conda and virtual environments may have a Linux library: in their own
// lib folder, and in nvidia/component, where pip puts the copy that comes with PyTorch or JAX.
func InPython(component, file string) (paths []string) {
	for _, root := range []string{os.Getenv("CONDA_PREFIX"), os.Getenv("VIRTUAL_ENV")} {
		if root == "" {
			continue
		}
		// A root that is not a valid pattern matches nothing.
		wheels, _ := filepath.Glob(filepath.Join(root, "lib/python3*/site-packages/nvidia", component, "lib", file))
		paths = append(append(paths, filepath.Join(root, "lib", file)), wheels...)
	}
	return paths
}

// LoadBeside loads a file from the folder of lib, or from that of its target if lib is a symbolic link.
// It is for a file that lib opens by its bare name, which fails in a folder off the system's search path
// unless that file is loaded already.
func LoadBeside(lib *dl.Library, file string) error {
	paths := []string{filepath.Join(filepath.Dir(lib.Path()), file)}
	if target, err := filepath.EvalSymlinks(lib.Path()); err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(target), file))
	}
	return (&dl.Library{Name: file, Candidates: func() ([]string, string) { return paths, "" }}).Load()
}
