package stress

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"math/rand/v2"
	"path"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/nvrtc"
	"github.com/purecuda/purecuda/nvtx"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

type word = uint32

// functions has every exported function of each package; methods are found through samples.
var functions = map[string]map[string]any{
	"driver": {
		"AddValue": driver.AddValue[word], "CPU": driver.CPU, "Default": driver.Default, "Devices": driver.Devices,
		"LineInfo": driver.LineInfo, "Linear": driver.Linear, "LinkWith": driver.LinkWith, "MaxRegisters": driver.MaxRegisters,
		"NewLazyModule": driver.NewLazyModule, "Open": driver.Open, "Priority": driver.Priority, "Writes": driver.Writes,
		"NewLinkedModule": driver.NewLinkedModule, "Cover2D": driver.Cover2D, "Cover3D": driver.Cover3D,
	},
	"devmem": {
		"AddArg": devmem.AddArg[word], "Advise": devmem.Advise[word], "Alloc": devmem.Alloc[word], "AllocManaged": devmem.AllocManaged[word],
		"AllocMirror": devmem.AllocMirror[word], "AllocPinned": devmem.AllocPinned[word], "AllocShared": devmem.AllocShared[word],
		"AllocUninit": devmem.AllocUninit[word], "Borrow": devmem.Borrow[word], "Copy": devmem.Copy[word], "Export": devmem.Export[word],
		"Global": devmem.Global[word], "HostFilled": devmem.HostFilled[word], "HostOf": devmem.HostOf[word], "Import": devmem.Import[word],
		"ManagedHost": devmem.ManagedHost[word], "NewMirror": devmem.NewMirror[word], "NewVar": devmem.NewVar[word], "Pin": devmem.Pin[word],
		"Prefetch": devmem.Prefetch[word], "PrefetchToHost": devmem.PrefetchToHost[word], "Reinterpret": devmem.Reinterpret[uint64, word],
		"ResetPeak": devmem.ResetPeak, "SetLimit": devmem.SetLimit, "SliceOf": devmem.SliceOf[word], "Trim": devmem.Trim,
		"Upload": devmem.Upload[word], "Usage": devmem.Usage,
		"Make": devmem.Make[word], "MakeFrom": devmem.MakeFrom[word], "MakeUninit": devmem.MakeUninit[word],
		"CopyFromReader": devmem.CopyFromReader[word], "CopyToWriter": devmem.CopyToWriter[word],
		"Allocations": devmem.Allocations, "TrackAllocations": devmem.TrackAllocations,
	},
	"views": {
		"AllocArray": views.AllocArray[word], "AllocMatrix": views.AllocMatrix[word], "AllocPlanar": views.AllocPlanar[word],
		"AllocTagged": views.AllocTagged, "MatrixOf": views.MatrixOf[word], "NewArray": views.NewArray[word], "NewMatrix": views.NewMatrix[word],
		"NewMatrixStride": views.NewMatrixStride[word], "NewPlanar": views.NewPlanar[word], "NewTagged": views.NewTagged,
		"NewUnion": views.NewUnion, "NewVector": views.NewVector[word], "PlanarOf": views.PlanarOf[word],
		"Reinterpret": views.Reinterpret[uint64, word], "ReinterpretArray": views.ReinterpretArray[uint64, word],
		"MakeArray": views.MakeArray[word], "MakeArrayFrom": views.MakeArrayFrom[word], "MakeArrayUninit": views.MakeArrayUninit[word],
		"MakeMatrix": views.MakeMatrix[word], "MakeMatrixFrom": views.MakeMatrixFrom[word], "MakeMatrixUninit": views.MakeMatrixUninit[word],
	},
	"ops": withPreload(operations()),
	"nccl": {
		"AllGather": nccl.AllGather[word], "AllReduce": nccl.AllReduce[word], "AllToAll": nccl.AllToAll[word], "Broadcast": nccl.Broadcast[word],
		"Group": nccl.Group, "Join": nccl.Join, "JoinAll": nccl.JoinAll, "NewID": nccl.NewID, "Recv": nccl.Recv[word], "Reduce": nccl.Reduce[word],
		"ReduceScatter": nccl.ReduceScatter[word], "Send": nccl.Send[word], "Shard": nccl.Shard, "Transpose": nccl.Transpose[word],
		"TransposeUneven": nccl.TransposeUneven[word], "Version": nccl.Version,
	},
	"algo":   algoFunctions,
	"cublas": cublasFunctions,
	"nvtx":   {"Do": nvtx.Do, "Enabled": nvtx.Enabled, "Mark": nvtx.Mark, "Start": nvtx.Start},
	"nvrtc": {
		"Arch": nvrtc.Arch, "Compile": nvrtc.Compile, "Define": nvrtc.Define, "Device": nvrtc.Device, "FileName": nvrtc.FileName,
		"Flags": nvrtc.Flags, "Header": nvrtc.Header, "IncludeDirs": nvrtc.IncludeDirs, "Names": nvrtc.Names, "Version": nvrtc.Version,
	},
}

func operations() map[string]any {
	all := map[string]any{}
	for _, op := range optable.All() {
		all[op.Name] = op.Func
	}
	return all
}

func withPreload(all map[string]any) map[string]any {
	all["Preload"] = ops.Preload
	return all
}

var sizes = []int{-1, 0, 1, 2, 4, 1 << 40, math.MaxInt, math.MinInt}

// handles returns one value of each kind that holds something of s's device, and a function that frees or closes them all.
func handles(t *testing.T, s *driver.Stream) (all []any, closeAll func()) {
	dev := s.Device()
	x, bytes := Must(devmem.Upload(s, Ramp(0, 4))), Must(devmem.Alloc[byte](s, 10))
	module := Must(dev.LoadModule([]byte(PTX)))
	// Each view has its own buffer, so that a call with two of them gets past the check for overlap.
	var buffers []any
	m := func() views.Matrix[word] {
		buffer := Must(devmem.Upload(s, Ramp(0, 4)))
		buffers = append(buffers, buffer)
		return Must(views.NewMatrix(buffer, 2, 2))
	}
	union, k := Must(views.NewUnion(word(0))), Must(module.Kernel("count"))
	all = []any{
		Must(dev.BorrowStream(s.Handle())), Must(s.RecordTimed()), module, k, k.Args(s), Must(dev.Capture(func(*driver.Stream) error { return nil })),
		x, bytes, x.Slice(), x.Range(0, 0), Must(devmem.NewVar(s, word(0))), Must(devmem.AllocPinned[word](dev, 4)),
		Must(devmem.AllocManaged[word](s, 4)), Must(devmem.AllocMirror[word](s, 4)), m(), m(), m().Chunk(0, 1).ReadOnly(), m().Vector(),
		m().Array(views.RowMajor), m().Array(views.RowMajor), Must(views.PlanarOf(m(), 1)), Must(views.PlanarOf(m(), 2)),
		Must(views.Reinterpret[uint64](m())), m().PtrAndStride(), m().Wrapping(), union, Must(views.NewTagged(bytes, union, 2)),
		Must(nccl.JoinAll(t.Context(), []*driver.Device{dev}))[0], Must(dev.NewStreamPool(1)),
	}
	all = slices.Concat(all, gemmOperands(m), gemmBatchedOperands(m), algoOperands(m))
	return all, func() {
		for _, v := range slices.Concat(all, buffers) {
			switch v.(type) {
			case interface{ Free() error }, interface{ Close() error }:
				_ = release(v, nil) // a test may have closed it, or made the device fault
			}
		}
	}
}

// samples returns values to call methods on and to pass: good ones, closed ones, and ones that carry an error.
func samples(t *testing.T) (all []any, done func()) {
	dev := drivertest.NewGPU(t, drivertest.AllowLeaks(), drivertest.MemoryLimit(1<<20))
	good, closeGood := handles(t, dev.Stream())
	closed, closeNow := handles(t, dev.Stream())
	closeNow()
	bad, lazy := views.Matrix[word]{}.Chunk(1, 1), driver.NewLazyModule(PTX)
	return slices.Concat(good, closed, []any{
		dev, dev.Stream(), lazy, lazy.Kernel("count"), One, driver.Linear(math.MaxInt), driver.Linear(-1),
		bad, bad.Vector(), bad.Vector().Slice(), bad.Array(views.ColMajor), devmem.HostOf(Ramp(0, 4)), Ramp(0, 4), []any{word(1), nil},
		"", "count", "\x00", []byte(PTX), []byte{0}, []int{2}, []int{-1}, []*driver.Device{nil}, []*driver.Device{dev, dev},
		driver.KindCPU, views.ColMajor, nccl.Sum, Must(nccl.NewID(dev)), &nccl.ID{}, &nvrtc.Program{}, nvtx.Range{},
		devmem.Allocation{},
	}), closeGood
}

// candidates returns what to try for a parameter.
func candidates(typ reflect.Type, samples []any) []reflect.Value {
	all := []reflect.Value{reflect.Zero(typ)}
	switch {
	case all[0].CanInt(), all[0].CanUint():
		for _, n := range sizes {
			all = append(all, reflect.ValueOf(n).Convert(typ))
		}
	case typ.Kind() == reflect.Pointer:
		all = append(all, reflect.New(typ.Elem()))
	case typ.Kind() == reflect.Func:
		all = append(all, reflect.MakeFunc(typ, func([]reflect.Value) (zeros []reflect.Value) {
			for i := range typ.NumOut() {
				zeros = append(zeros, reflect.Zero(typ.Out(i)))
			}
			return zeros
		}))
	}
	for _, sample := range samples {
		if v := reflect.ValueOf(sample); v.Type().AssignableTo(typ) {
			all = append(all, v, v) // twice, so that calls often get past their first check
			if typ.Kind() == reflect.Interface && typ != reflect.TypeFor[context.Context]() {
				all = append(all, reflect.Zero(v.Type()))
			}
		}
	}
	return all
}

// misuse calls f with many mixes of arguments. None may panic or hang.
func misuse(t *testing.T, name string, f reflect.Value) {
	r, typ := rand.New(rand.NewPCG(1, 1)), f.Type()
	all, done := samples(t)
	defer done()
	for range min(150, 1<<(3*min(typ.NumIn(), 3))) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
		var args []reflect.Value
		add := func(typ reflect.Type) {
			from := candidates(typ, append(all, ctx))
			args = append(args, from[r.IntN(len(from))])
		}
		for i := range typ.NumIn() {
			if !typ.IsVariadic() || i < typ.NumIn()-1 {
				add(typ.In(i))
				continue
			}
			for range r.IntN(4) {
				add(typ.In(i).Elem())
			}
		}
		require.Empty(t, panicOrHang(f.Call, args), "%s%v", name, args)
		cancel()
	}
}

// panicOrHang returns how a call went wrong, if it did. It also starts any iterator that the call returns.
func panicOrHang(call func([]reflect.Value) []reflect.Value, args []reflect.Value) string {
	outcome := make(chan string, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				outcome <- fmt.Sprintf("panic: %v\n%s", r, debug.Stack())
			}
		}()
		for _, result := range call(args) {
			if result.Kind() == reflect.Func && result.Type().CanSeq2() {
				for range result.Seq2() {
					break
				}
			}
		}
		outcome <- ""
	}()
	select {
	case problem := <-outcome:
		return problem
	case <-time.After(30 * time.Second):
		return "it hangs"
	}
}

func typeName(typ reflect.Type) string {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	name, _, _ := strings.Cut(typ.Name(), "[")
	return path.Base(typ.PkgPath()) + "." + name
}

// exported lists a package's functions and methods, from its source.
func exported(t *testing.T, pkg string) (names []string) {
	for _, file := range Must(filepath.Glob("../../../" + pkg + "/*.go")) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for _, decl := range Must(parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)).Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() {
				continue
			}
			owner := ""
			if f.Recv != nil {
				for n := range ast.Preorder(f.Recv.List[0].Type) {
					if id, ok := n.(*ast.Ident); ok && owner == "" {
						owner = id.Name + "."
					}
				}
			}
			if owner == "" || ast.IsExported(owner) && !strings.HasSuffix(owner, "Error.") { // those are for fmt to call
				names = append(names, pkg+"."+owner+f.Name.Name)
			}
		}
	}
	require.NotEmpty(t, names)
	return names
}

// eachCall runs test as a subtest for every exported function and method of the packages.
func eachCall(t *testing.T, packages []string, test func(t *testing.T, name string, f reflect.Value)) {
	callable := map[string]reflect.Value{}
	all, done := samples(t)
	done()
	for _, sample := range all {
		typ := reflect.TypeOf(sample)
		for i := range typ.NumMethod() {
			if name := typeName(typ) + "." + typ.Method(i).Name; !callable[name].IsValid() {
				callable[name] = typ.Method(i).Func
			}
		}
	}
	for _, pkg := range packages {
		for name, f := range functions[pkg] {
			callable[pkg+"."+name] = reflect.ValueOf(f)
		}
		for _, name := range exported(t, pkg) {
			if assert.True(t, callable[name].IsValid(), "%s is missing from the functions or the samples", name) {
				t.Run(name, func(t *testing.T) { test(t, name, callable[name]) })
			}
		}
	}
}

func TestNoArgumentsMakeACallPanicOrHang(t *testing.T) {
	eachCall(t, slices.Sorted(maps.Keys(functions)), misuse)
}
