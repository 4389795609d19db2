package nvtx

import (
	"os"
	"structs"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/sigguard"
)

// NVTX 3 is no library, but a header that each program compiles. This file is its side of the handshake in nvtxTypes.h:
//
//  1. The profiler starts the process with a variable that names its library.
//  2. The program calls that library's InitializeInjectionNvtx2, with a function that hands out export tables.
//  3. Through one of them the profiler asks for a table of slots for each module, and puts its functions there.

const (
	injectionVariable = "NVTX_INJECTION64_PATH"
	injectionEntry    = "InitializeInjectionNvtx2"
	version           = 3

	callbacksTable, versionTable = 1, 3 // NvtxExportTableID

	coreModule = 1 // NvtxCallbackModule
	// The slots of that module: NvtxCallbackIdCore.
	markA, rangeStartA, rangeEnd, rangePushA, rangePop = 2, 5, 7, 9, 11

	mostSlots = 16
)

// slotCounts has the size of each module, from 1 on. No module uses its slot 0.
// A profiler may give up on a program that lacks one, so all are there.
var slotCounts = [...]uint32{coreModule: 16, 9, 15, 7, 16, 7}

// A profiler is the memory that the profiler's library is given, and keeps using.
type profiler struct {
	core   [mostSlots]atomic.Uintptr // the addresses of its functions
	unused [mostSlots]atomic.Uintptr // those of every other module
	// tables has the addresses of each module's slots, and then a zero.
	tables [len(slotCounts)][mostSlots + 1]uintptr

	callbacks   callbacks
	versionInfo versionInfo
}

// callbacks is an NvtxExportTableCallbacks.
type callbacks struct {
	_                      structs.HostLayout
	size                   uintptr
	getModuleFunctionTable uintptr
}

// versionInfo is an NvtxExportTableVersionInfo.
type versionInfo struct {
	_                       structs.HostLayout
	size                    uintptr
	version, _              uint32
	setInjectionNvtxVersion uintptr
}

var (
	shared     profiler // a package variable never moves
	connecting sync.Once
	connected  *profiler
)

// listener returns the profiler, or nil if there is none.
func listener() *profiler {
	connecting.Do(connect)
	return connected
}

// connect does nothing if the profiler's library does not load or declines, as the header does.
func connect() {
	if os.Getenv(injectionVariable) == "" {
		return
	}
	sigguard.Preserve(func() {
		library := dl.Library{Name: "the profiler's library", Env: injectionVariable, Probe: injectionEntry}
		if library.Load() == nil && int32(dl.CallAt(library.Symbol(injectionEntry), shared.export())) != 0 {
			connected = &shared
		}
	})
}

// export fills in the tables, and returns the NvtxGetExportTableFunc_t that leads to them.
func (p *profiler) export() uintptr {
	for module, count := range slotCounts {
		slots := &p.unused
		if module == coreModule {
			slots = &p.core
		}
		for i := 1; i < int(count); i++ {
			p.tables[module][i] = uintptr(unsafe.Pointer(&slots[i]))
		}
	}
	p.callbacks = callbacks{size: unsafe.Sizeof(p.callbacks), getModuleFunctionTable: dl.NewCallback3(p.moduleTable)}
	p.versionInfo = versionInfo{size: unsafe.Sizeof(p.versionInfo), version: version, setInjectionNvtxVersion: dl.NewCallback(func(uintptr) {})}
	return dl.NewCallback3(func(id, _, _ uintptr) uintptr {
		switch uint32(id) {
		case callbacksTable:
			return uintptr(unsafe.Pointer(&p.callbacks))
		case versionTable:
			return uintptr(unsafe.Pointer(&p.versionInfo))
		}
		return 0
	})
}

// moduleTable is GetModuleFunctionTable. It returns 1 if there is such a module.
func (p *profiler) moduleTable(id, outTable, outSize uintptr) uintptr {
	module := int32(id)
	if module < coreModule || int(module) >= len(slotCounts) {
		return 0
	}
	if outTable != 0 {
		**(**uintptr)(unsafe.Pointer(&outTable)) = uintptr(unsafe.Pointer(&p.tables[module]))
	}
	if outSize != 0 {
		**(**uint32)(unsafe.Pointer(&outSize)) = slotCounts[module]
	}
	return 1
}
