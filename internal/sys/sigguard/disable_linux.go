//go:build amd64 || arm64

package sigguard

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// signalNames are the symbols that a C compiler may turn a call of signal() into.
var signalNames = []string{"signal", "__sysv_signal", "bsd_signal"}

// ignoreCall is a C function that does nothing and returns 0, which is SIG_DFL.
var ignoreCall = sync.OnceValue(func() uintptr { return dl.NewCallback(func(uintptr) {}) })

// Disable makes lib's own calls of signal() do nothing from now on. Other libraries keep theirs.
// lib is loaded, and has a Probe.
//
// A library calls an imported function through a slot of its global offset table (GOT),
// which the loader has filled with the function's address. Disable overwrites that slot.
func Disable(lib *dl.Library) error {
	f, err := elf.Open(lib.Path())
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return err
	}
	img := image{file: f}
	if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == lib.Probe && s.Section != elf.SHN_UNDEF }); i >= 0 {
		img.base = lib.Symbol(lib.Probe) - uintptr(symbols[i].Value)
	}
	if img.base == 0 || img.base%uintptr(os.Getpagesize()) != 0 {
		return fmt.Errorf("%s is not the file that defines the loaded %s", lib.Path(), lib.Probe)
	}
	relocations, err := readRelocations(f)
	if err != nil {
		return err
	}
	for _, r := range relocations {
		// DynamicSymbols leaves out symbol 0.
		if i := int(elf.R_SYM64(r.Info)) - 1; i >= 0 && i < len(symbols) && slices.Contains(signalNames, symbols[i].Name) {
			err = errors.Join(err, img.replace(r.Off, lib.Symbol(symbols[i].Name), ignoreCall()))
		}
	}
	return err
}

// readRelocations returns the relocations of f that name a symbol.
func readRelocations(f *elf.File) (named []elf.Rela64, err error) {
	const size = int(unsafe.Sizeof(elf.Rela64{}))
	for _, section := range f.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // the name in ELF
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, err
		}
		for ; len(data) >= size; data = data[size:] {
			if info := binary.LittleEndian.Uint64(data[8:]); elf.R_SYM64(info) != 0 {
				named = append(named, elf.Rela64{Off: binary.LittleEndian.Uint64(data), Info: info})
			}
		}
	}
	return named, nil
}

// image is a library in memory.
type image struct {
	file *elf.File
	base uintptr // what the loader added to the file's addresses
}

// segment returns the segment of that type, with at least those flags, that holds one of the file's addresses.
func (img image) segment(addr uint64, kind elf.ProgType, flags elf.ProgFlag) *elf.Prog {
	for _, p := range img.file.Progs {
		if p.Type == kind && p.Flags&flags == flags && addr-p.Vaddr < p.Memsz {
			return p
		}
	}
	return nil
}

// replace stores the function to in the slot at addr, provided that the slot leads to the function from.
func (img image) replace(addr uint64, from, to uintptr) error {
	if img.segment(addr, elf.PT_LOAD, elf.PF_W) == nil || addr%8 != 0 {
		return fmt.Errorf("the slot at %#x is not in the library's data", addr)
	}
	slot := (*uintptr)(pointer(img.base + uintptr(addr)))
	// If someone else loaded the library first, with lazy binding, the slot may still point into its own code.
	if old := atomic.LoadUintptr(slot); old != from && old != to && img.segment(uint64(old-img.base), elf.PT_LOAD, elf.PF_X) == nil {
		return fmt.Errorf("the slot at %#x holds an unknown function", addr)
	}

	// After filling the slots, the loader makes the whole pages of the RELRO segment read-only.
	pageSize := uint64(os.Getpagesize())
	start := addr &^ (pageSize - 1)
	if relro := img.segment(addr, elf.PT_GNU_RELRO, 0); relro == nil || start+pageSize > relro.Vaddr+relro.Memsz {
		atomic.StoreUintptr(slot, to)
		return nil
	}
	page := unsafe.Slice((*byte)(pointer(img.base+uintptr(start))), pageSize)
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	atomic.StoreUintptr(slot, to)
	return unix.Mprotect(page, unix.PROT_READ)
}

// pointer converts the address of C memory.
func pointer(addr uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&addr)) }
