package backend

import "github.com/purecuda/purecuda/internal/ptx/syntax"

// Modules is the part of a Device that loads and runs code.
type Modules interface {
	// Compile does ahead of Load what takes time, without holding up other calls, and returns the image to load.
	// If it cannot, that is the image that it was given, and Load tells what is wrong with it.
	Compile(image Image) Image
	// Load links the images, if there are several, and loads the result.
	Load(images []Image, opts JITOptions) (Module, error)
	// Unload may block.
	Unload(m Module) error
	// KernelNames and Params serve for images whose text cannot be read.
	KernelNames(m Module) ([]string, error)
	Params(f Function) ([]syntax.Param, error)

	// Function and Global report a name that does not exist as code NotFound.
	Function(m Module, name string) (Function, Attributes, error)
	Global(m Module, name string) (addr uint64, size int, err error)

	// AllowShared lets f be launched with that much dynamic shared memory.
	AllowShared(f Function, bytes int) error
	// Occupancy returns how many such blocks one multiprocessor runs at once.
	Occupancy(f Function, threads, sharedBytes int) (int, error)
	// Launch is done with l when it returns.
	Launch(s Stream, l *Launch) error
}

// A Format is a kind of module image.
type Format int

// The formats.
const (
	PTX Format = iota
	Cubin
	Fatbin
)

// An Image is a checked module image. PTX ends in a NUL.
type Image struct {
	Format Format
	Data   []byte
}

// JITOptions steer the compilation of PTX. Zero values leave the driver's defaults.
type JITOptions struct {
	MaxRegisters int
	LineInfo     bool
}

// Attributes describes a loaded kernel. It converts to driver.KernelAttributes, which documents the fields.
type Attributes struct {
	MaxThreadsPerBlock int
	Registers          int
	SharedBytes        int
	LocalBytes         int
	ConstBytes         int
}

// A Shape is the geometry of a launch.
type Shape struct {
	Grid, Block [3]int
	Cluster     [3]int // zero for none
	SharedBytes int
	Cooperative bool
}

// A Launch is a checked kernel launch. It lives on the heap, so C may be given pointers into it.
type Launch struct {
	Shape
	Function Function
	Params   []byte // laid out as Layout says
	Layout   []syntax.Param
	Scratch  []uintptr // the back end's, kept from launch to launch
}
