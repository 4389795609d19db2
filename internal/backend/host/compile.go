package host

import (
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// The interpreter knows the PTX of this CUDA version.
const newestCUDA = 13000

// code is parsed PTX.
type code struct {
	tree    *syntax.Module
	outline *syntax.Outline

	mu        sync.Mutex
	stateless *interp.Program // serves every device, if the code turns out to have no variables
}

// parsed keeps code by the hash of its text, since a test suite loads the same modules on hundreds of devices.
var parsed = struct {
	sync.Mutex
	all   map[[sha256.Size]byte]func() (*code, error)
	bytes int
}{all: map[[sha256.Size]byte]func() (*code, error){}}

func (d *Device) Compile(image backend.Image) backend.Image {
	_, _ = parse(image) // Load finds the result, or the error
	return image
}

func compile(images []backend.Image) (*code, error) {
	if len(images) == 1 {
		return parse(images[0])
	}
	trees := make([]*syntax.Module, len(images))
	for i, image := range images {
		c, err := parse(image)
		if err != nil {
			return nil, err
		}
		trees[i] = c.tree
	}
	tree, err := syntax.Link(trees...)
	if err != nil {
		return nil, explainPTX(err)
	}
	return &code{tree: tree, outline: tree.Outline()}, nil
}

func parse(image backend.Image) (*code, error) {
	const mostKept = 8 << 20 // bytes of text
	if image.Format != backend.PTX {
		return nil, errMachineCode()
	}
	key := sha256.Sum256(image.Data)
	parsed.Lock()
	get := parsed.all[key]
	if get == nil {
		if parsed.bytes += len(image.Data); parsed.bytes > mostKept {
			clear(parsed.all)
			parsed.bytes = len(image.Data)
		}
		get = sync.OnceValues(func() (*code, error) { return parseText(image.Data) })
		parsed.all[key] = get
	}
	parsed.Unlock()
	c, err := get()
	if shared := (*backend.Error)(nil); errors.As(err, &shared) {
		own := *shared // the program may change it
		return nil, &own
	}
	return c, err
}

func parseText(text []byte) (*code, error) {
	tree, err := syntax.Parse(text)
	if err != nil {
		return nil, explainPTX(err)
	}
	if major, minor := backend.MaxPTX(newestCUDA); tree.Major > major || tree.Major == major && tree.Minor > minor {
		return nil, failure(backend.UnsupportedPTX, "the module is PTX ISA %d.%d, but the interpreter takes up to %d.%d; compile with nvcc %d.%d or older",
			tree.Major, tree.Minor, major, minor, newestCUDA/1000, newestCUDA%1000/10)
	}
	return &code{tree: tree, outline: tree.Outline()}, nil
}

// instantiate returns the code with its variables in the memory that alloc gives.
func (c *code) instantiate(alloc func(name string, size, align int) (interp.Region, error)) (*interp.Program, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stateless != nil {
		return c.stateless, nil
	}
	hasState := false
	p, err := interp.Load(c.tree, func(name string, size, align int) (interp.Region, error) {
		hasState = true
		return alloc(name, size, align)
	})
	if err == nil && !hasState {
		c.stateless = p
	}
	return p, err
}
