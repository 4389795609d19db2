package nvcc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/ptx/include"
)

// Options say how to compile a source.
type Options struct {
	Arch     string   // such as "60" or "90a"
	Includes []string // folders
	Defines  []string // NAME or NAME=VALUE
	Extra    []string // passed on as they are
}

// Build compiles one source. nvcc runs in the source's folder and is given
// relative paths, which is what __FILE__ then holds.
type Build struct {
	compiler Compiler
	arch     string
	args     []string
	source   string
	dir      string // the source's folder
	root     string // the Go module that dir is in, or else dir
	scratch  string // holds the device header and nvcc's output
}

// NewBuild prepares to compile source. The caller must Close the result.
func (c Compiler) NewBuild(source string, opts Options) (*Build, error) {
	dir, err := realPath(filepath.Dir(source))
	if err != nil {
		return nil, err
	}
	b := &Build{compiler: c, arch: opts.Arch, source: filepath.Base(source), dir: dir, root: moduleRoot(dir)}
	if strings.HasPrefix(b.source, "-") {
		b.source = "./" + b.source
	}
	if filepath.Ext(source) != ".cu" { // nvcc does not know .CU
		b.args = append(b.args, "-x", "cu")
	}
	for _, folder := range opts.Includes {
		if folder, err = realPath(folder); err != nil {
			return nil, fmt.Errorf("-I: %w", err)
		}
		if relative, err := filepath.Rel(dir, folder); err == nil {
			folder = relative
		}
		b.args = append(b.args, includeFlag(folder))
	}
	for _, define := range opts.Defines {
		b.args = append(b.args, defineFlag(define))
	}
	if b.scratch, err = os.MkdirTemp("", "purecuda-gen"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(b.scratch, include.Name), []byte(include.Header()), 0o600); err != nil {
		b.Close()
		return nil, err
	}
	b.args = slices.Concat([]string{includeFlag(b.scratch)}, b.args, opts.Extra)
	return b, nil
}

// Close removes the build's temporary files.
func (b *Build) Close() { _ = os.RemoveAll(b.scratch) }

// PTX compiles the source to reproducible PTX. It also returns nvcc's warnings.
func (b *Build) PTX(ctx context.Context) (text []byte, warnings string, err error) {
	if warnings, err = b.run(ctx, "out.ptx", "-ptx", "-arch=compute_"+b.arch); err != nil {
		return nil, "", err
	}
	if text, err = os.ReadFile(filepath.Join(b.scratch, "out.ptx")); err != nil {
		return nil, "", fmt.Errorf("nvcc -ptx wrote no output: %w", err)
	}
	return []byte(reproducible(string(text), b.shortPath)), warnings, nil
}

// Debug is the intermediate files of a build with -G.
type Debug struct {
	PTX          string // has the debug information
	Lowered      string // the device code as C; empty if nvcc has left none
	Preprocessed string
}

// Debug builds the source with debug information.
func (b *Build) Debug(ctx context.Context) (Debug, error) {
	kept := filepath.Join(b.scratch, "debug")
	if err := os.Mkdir(kept, 0o700); err != nil {
		return Debug{}, err
	}
	args := []string{"-cubin", "-G", "-w", "-arch=sm_" + b.arch, "--keep", "--keep-dir", kept}
	// Given a virtual architecture, ptxas checks the PTX and makes no code, which would take most of the time.
	checkOnly := []string{"-Xptxas", "-arch=compute_" + b.arch}
	// Without this option a struct that kernels only point to has no members.
	allMembers := []string{"-Xcicc", "--no_remove_unneeded_entities"}
	// A compiler may refuse either: the first makes it warn, and NVIDIA does not document the second.
	var err error
	for _, options := range [][]string{slices.Concat(checkOnly, allMembers), allMembers, nil} {
		if _, err = b.run(ctx, "out.cubin", slices.Concat(args, options)...); err == nil {
			return readDebug(kept)
		}
	}
	return Debug{}, err
}

func readDebug(dir string) (Debug, error) {
	var d Debug
	files, err := os.ReadDir(dir)
	if err != nil {
		return d, err
	}
	byExtension := map[string]*string{".ptx": &d.PTX, ".gpu": &d.Lowered, ".ii": &d.Preprocessed}
	for _, file := range files {
		if to := byExtension[filepath.Ext(file.Name())]; to != nil {
			text, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if err != nil {
				return d, err
			}
			*to = string(text)
		}
	}
	d.Lowered = StableNames(d.Lowered)
	return d, nil
}

// run has nvcc write a file in the scratch folder, and returns what it has printed.
func (b *Build) run(ctx context.Context, output string, mode ...string) (log string, err error) {
	output = filepath.Join(b.scratch, output)
	cmd := exec.CommandContext(ctx, string(b.compiler), slices.Concat(mode, b.args, []string{"-o", output, b.source})...)
	cmd.Dir = b.dir
	printed, err := cmd.CombinedOutput()
	log = strings.ReplaceAll(string(bytes.TrimSpace(printed)), b.scratch+string(filepath.Separator), "")
	if err != nil {
		return "", fmt.Errorf("nvcc %s: %w\n%s%s", mode[0], err, log, archHint(log, b.arch))
	}
	return log, nil
}

var (
	namesWMMA      = regexp.MustCompile(`\b(wmma|nvcuda)\b`)
	namesNewerType = regexp.MustCompile(`bfloat16|tf32|double`)
	requiredTarget = regexp.MustCompile(`requires \.target (sm_\w+)`)
)

// archHint explains errors that come of an architecture that is too old. For one, mma.h just declares less.
func archHint(log, arch string) string {
	const format = "\nThis is compiled for sm_%s, and %s needs more: try gen -arch %s"
	number, _ := strconv.Atoi(strings.TrimRight(arch, "af"))
	switch m := requiredTarget.FindStringSubmatch(log); {
	case m != nil:
		return fmt.Sprintf(format, arch, "an instruction", m[1])
	case !namesWMMA.MatchString(log):
	case number < 80 && namesNewerType.MatchString(log):
		return fmt.Sprintf(format, arch, "wmma of that type", "sm_80")
	case number < 70:
		return fmt.Sprintf(format, arch, "wmma", "sm_70")
	}
	return ""
}

// shortPath names a file that nvcc read in a way that holds on any machine: by
// its path from the source if it is in the same module, else by its base name.
// A library's header keeps its include folder, by which the emulator knows to
// blame the caller for a fault there.
func (b *Build) shortPath(file string) string {
	const library = "/include/"
	if !filepath.IsAbs(file) {
		file = filepath.Join(b.dir, file)
	}
	if strings.HasPrefix(filepath.Clean(file), b.scratch) {
		return "..." + library + filepath.Base(file)
	}
	if inRoot, err := filepath.Rel(b.root, file); err == nil && filepath.IsLocal(inRoot) {
		if relative, err := filepath.Rel(b.dir, file); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	if strings.Contains(filepath.ToSlash(file), library) {
		return "..." + library + filepath.Base(file)
	}
	return filepath.Base(file)
}

// nvcc splits an option's value at its commas, unless a folder is quoted or a
// macro's commas are escaped.

func includeFlag(dir string) string {
	if dir = filepath.ToSlash(dir); strings.Contains(dir, ",") {
		return `-I"` + dir + `"`
	}
	return "-I" + dir
}

func defineFlag(define string) string { return "-D" + strings.ReplaceAll(define, ",", `\,`) }

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func moduleRoot(dir string) string {
	for d := dir; d != filepath.Dir(d); d = filepath.Dir(d) {
		if _, err := os.Stat(filepath.Join(d, "go.mod")); err == nil {
			return d
		}
	}
	return dir
}
