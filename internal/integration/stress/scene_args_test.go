package stress

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// eachSceneCall is eachCall for the packages that have scenes.
func eachSceneCall(t *testing.T, dev *driver.Device, test func(t *testing.T, name string, f reflect.Value)) {
	eachCall(t, []string{"driver", "devmem", "views", "ops", "algo", "nccl", "cublas"}, func(t *testing.T, name string, f reflect.Value) {
		if strings.HasPrefix(name, "nccl.") && dev.Kind() == driver.KindCUDA {
			if _, _, _, err := nccl.Version(); errors.Is(err, nccl.ErrNotFound) {
				t.Skip("needs NCCL: ", err)
			}
		}
		if strings.HasPrefix(name, "cublas.") {
			skipWithoutCuBLAS(t, dev)
		}
		if wrapper, ok := wrappers[name]; ok {
			f = reflect.ValueOf(wrapper)
		}
		test(t, name, f)
	})
}

// wrappers are called in place of the calls that need more than arguments.
var wrappers = map[string]any{
	"nccl.Send": sendToSelf, "nccl.Recv": sendToSelf, "nccl.Group": sendToSelf,
	// It is Device.Preload of every kernel, which takes too long on any other device.
	"ops.Preload":  func(ctx context.Context) error { return ops.Preload(ctx, driver.CPU()) },
	"algo.Preload": func(ctx context.Context) error { return algo.Preload(ctx, driver.CPU()) },
}

func sendToSelf(ctx context.Context, s *driver.Stream, c *nccl.Comm, dst, src devmem.Mem[word]) error {
	// A Group that refuses a nil context has not been told of any stream, so that error cannot stick.
	return nccl.Group(cmp.Or(ctx, context.Background()), func(ctx context.Context) error {
		return cmp.Or(nccl.Send(ctx, s, c, src, 0), nccl.Recv(ctx, s, c, dst, 0))
	})
}

// mayBeRefused lists the calls whose good arguments take a real GPU, a library or another process.
var mayBeRefused = map[string]bool{
	"driver.Default": true, "driver.Device.ImportEvent": true, "driver.Event.Export": true, "driver.Stream.RecordShared": true,
	"devmem.Export": true, "devmem.Import": true, "nccl.Version": true,
	"cublas.Do": true, "cublas.Symbol": true, "cublas.Version": true,
}

// varyingResults lists the calls whose results depend on timing, or are memory that a racing Free takes away.
var varyingResults = map[string]bool{"driver.Event.Done": true, "devmem.Pinned.Host": true, "devmem.ManagedHost": true}

func values(all ...any) func(*scene) []any { return func(*scene) []any { return all } }

var union = Must(views.NewUnion(word(0), int32(0)))

// special gives the arguments for which those of byType will not do, in order.
var special = map[string]func(*scene) []any{
	"driver.Open":                values("cpu"),
	"driver.NewLazyModule":       values(PTX),
	"driver.NewLinkedModule":     values(PTX),
	"driver.Device.LoadModule":   values([]byte(PTX)),
	"driver.Device.BorrowStream": func(sc *scene) []any { return []any{sc.setup.Handle()} },
	"driver.Device.Preload":      values(lazyModule),
	"driver.Stream.Do":           func(sc *scene) []any { return []any{driver.Writes(sc.slice(1)), sc.slice(1)} },
	"driver.Kernel.Launch": func(sc *scene) []any {
		return []any{sc.kernel("add"), driver.Linear(16), sc.slice(16), sc.slice(16), 16, 1}
	},
	"driver.Args.Launch": func(sc *scene) []any {
		args := sc.kernel("count").Args(sc.s)
		sc.slice(1).AddTo(args, driver.Write)
		return []any{args}
	},
	"driver.Event.Export": func(sc *scene) []any {
		if sc.dev.Kind() != driver.KindCUDA {
			return nil
		}
		return []any{own(sc, Must(sc.setup.RecordShared()))}
	},

	"devmem.SetLimit":       values(0),
	"devmem.Global":         values("total"),
	"devmem.Borrow":         func(sc *scene) []any { return []any{sc.table.Ptr()} },
	"devmem.Export":         func(sc *scene) []any { return []any{sc.buffer(sc.numbers(1), devmem.AllocShared[word])} },
	"devmem.Advise":         managed,
	"devmem.ManagedHost":    managed,
	"devmem.Prefetch":       managed,
	"devmem.PrefetchToHost": managed,
	"devmem.Mirror.Reserve": values(40),
	"devmem.Mirror.Resize":  values(40),

	"views.NewArray":              values(4, 4),
	"views.NewMatrix":             values(4, 4),
	"views.NewMatrixStride":       values(4, 4, 4),
	"views.NewPlanar":             values(4, 2, 2),
	"views.NewTagged":             values(4),
	"views.NewUnion":              values(word(0)),
	"views.AllocArray":            values(4, 4),
	"views.MakeArray":             values(4, 4),
	"views.MakeArrayUninit":       values(4, 4),
	"views.MakeArrayFrom":         values(4, 4),
	"views.MakeMatrixFrom":        values(4, 4),
	"views.Array.At":              values(1, 1, 1),
	"views.Array.Set":             values(1, 1, 1),
	"views.Array.Reshape":         values(2, 2, 2, 2),
	"views.Matrix.CopyFromSpan":   values(4),
	"views.Matrix.CopyToSpan":     values(4),
	"views.Matrix.CopyFromStride": values(4),
	"views.Matrix.CopyToStride":   values(4),
	"views.Planar.Set":            func(sc *scene) []any { return []any{sc.host(sc.numbers(2))} },

	"ops.Permute":              values(2, 1, 0),
	"ops.RotatePad":            values(2),
	"ops.SelectCols":           rowList,
	"ops.SelectRows":           rowList,
	"ops.SelectRowsTransposed": rowList,
	"ops.TransposeInPlace":     func(sc *scene) []any { return []any{sc.matrix(3, 5)} }, // which takes scratch memory and several steps

	"algo.ArgMax":     perLine,
	"algo.ArgMin":     perLine,
	"algo.Reduce":     perLine,
	"algo.ReduceRows": perLine,
	"algo.Histogram":  values(0.0, 4000.0),

	"cublas.Gemm":        func(sc *scene) []any { return gemmOperands(sc.square) },
	"cublas.GemmBatched": func(sc *scene) []any { return gemmBatchedOperands(sc.square) },
	"cublas.Do":          func(sc *scene) []any { return []any{driver.Writes(sc.slice(1)), sc.slice(1)} },

	"nccl.Broadcast":        values(0),
	"nccl.Reduce":           values(0),
	"nccl.Join":             values(0),
	"nccl.TransposeUneven":  values([]int{4}, []int{4}),
	"nccl.ID.UnmarshalText": func(sc *scene) []any { return []any{new(nccl.ID), Must(Must(nccl.NewID(sc.dev)).MarshalText())} },
}

func managed(sc *scene) []any { return []any{sc.buffer(sc.numbers(16), devmem.AllocManaged[word])} }

// rowList gives dst and src too, since a list on the device would be taken for one of them.
func rowList(sc *scene) []any {
	return []any{sc.matrix(4, 4), sc.matrix(4, 4), sc.span([]word{2, 0, 3, 2})}
}

func (sc *scene) slice(n int) devmem.Slice[word] { return sc.mem(sc.numbers(n)) }

func (sc *scene) matrix(rows, cols int) views.Matrix[word] {
	return Must(views.NewMatrix(sc.slice(rows*cols), rows, cols))
}

func (sc *scene) module() *driver.Module { return own(sc, Must(sc.dev.LoadModule([]byte(PTX)))) }

func (sc *scene) kernel(name string) *driver.Kernel { return Must(sc.module().Kernel(name)) }

// bytes returns the memory of a Tagged with four elements, whose tags are 0.
func (sc *scene) bytes() devmem.Slice[byte] {
	return Must(devmem.Reinterpret[byte](sc.mem(append(sc.numbers(4), 0))))
}

// work returns a function for Run or Capture.
func (sc *scene) work() func(*driver.Stream) error {
	dst, src := sc.plainBuffer(16), sc.plainBuffer(16)
	return func(s *driver.Stream) error {
		if err := sc.mark(s); err != nil {
			return err
		}
		return Add(s, dst, src, 1)
	}
}

func (sc *scene) communicator() *nccl.Comm {
	if sc.comm.Err() != nil {
		_ = sc.comm.Close() // it may be nil, closed or aborted
		sc.comm = Must(nccl.JoinAll(sc.ctx, []*driver.Device{sc.dev}))[0]
	}
	if sc.usesComm = true; sc.isBrief() {
		return sc.comm // never a victim, since a new one is slow to make
	}
	return own(sc, sc.comm)
}

var lazyModule = driver.NewLazyModule(PTX)

// byType makes the usual argument for a parameter of each type. Memory has 16 elements, and a matrix is 4x4.
var byType = makers(
	func(sc *scene) context.Context { return sc.ctx },
	func(sc *scene) *driver.Device { return sc.dev },
	func(sc *scene) []*driver.Device { return []*driver.Device{sc.dev} },
	func(sc *scene) *driver.Stream { return sc.s },
	func(sc *scene) *driver.StreamPool { return own(sc, Must(sc.dev.NewStreamPool(1))) },
	func(sc *scene) *driver.Event { return own(sc, Must(sc.setup.RecordTimed())) },
	func(sc *scene) *driver.Graph { return own(sc, Must(sc.dev.Capture(sc.work()))) },
	func(sc *scene) *driver.Kernel { return sc.kernel("nothing") },
	func(sc *scene) driver.Args { return Kernel(sc.dev, "count").Args(sc.s) },
	func(sc *scene) driver.Arg { return sc.slice(16) },
	func(*scene) driver.Access { return driver.Write },
	func(*scene) driver.LaunchConfig { return One },
	func(*scene) *driver.LazyModule { return lazyModule },
	func(*scene) *driver.LazyKernel { return lazyModule.Kernel("nothing") },
	func(*scene) string { return "nothing" },
	func(*scene) func() { return func() {} },
	func(*scene) func(uintptr) error { return func(uintptr) error { return nil } },
	func(*scene) io.Reader { return strings.NewReader(strings.Repeat("four", 16)) },
	func(*scene) io.Writer { return io.Discard },
	func(*scene) bool { return false },
	func(*scene) devmem.Allocation { return devmem.Allocation{} },
	(*scene).module, (*scene).work,

	func(sc *scene) []word { return sc.host(sc.numbers(16)) },
	func(sc *scene) devmem.Slice[word] { return sc.slice(16) },
	func(sc *scene) devmem.Mem[word] { return sc.slice(16) },
	func(sc *scene) devmem.Mem[byte] { return sc.bytes() },
	func(sc *scene) devmem.Span[word] { return sc.span(sc.numbers(16)) },
	func(sc *scene) devmem.Host[word] { return sc.pinned(sc.numbers(16)).Span() },
	func(sc *scene) *devmem.Buffer[word] { return sc.plainBuffer(16) },
	func(sc *scene) *devmem.Pinned[word] { return sc.pinned(sc.numbers(16)) },
	func(sc *scene) *devmem.Mirror[word] { return sc.mirror(sc.numbers(16)) },
	func(sc *scene) *devmem.Var[word] {
		v := own(sc, Must(devmem.NewVar(sc.setup, word(7))))
		sc.observe(v, []word{7})
		return v
	},

	func(sc *scene) views.Matrix[word] { return sc.matrix(4, 4) },
	func(sc *scene) views.View[word] { return sc.matrix(4, 4) },
	func(sc *scene) views.View[uint64] { return Must(views.Reinterpret[uint64](sc.matrix(8, 2))) },
	func(sc *scene) views.Vector[word] { return views.NewVector(sc.slice(16)) },
	func(sc *scene) views.Planar[word] { return Must(views.PlanarOf(sc.matrix(4, 4), 2)) },
	func(sc *scene) views.PtrAndStride[word] { return sc.matrix(4, 4).PtrAndStride() },
	func(sc *scene) views.Wrapping[word] { return sc.matrix(4, 4).Wrapping() },
	func(sc *scene) views.Array[word] { // 2x4x2, with gaps that make a copy take two steps
		return Must(views.NewArray(sc.slice(40), views.ColMajor, 4, 5, 2)).Range(0, 0, 2).Range(1, 0, 4)
	},
	func(sc *scene) views.Tagged { return Must(views.NewTagged(sc.bytes(), union, 4)) },
	func(*scene) views.Union { return union },
	func(*scene) views.Order { return views.ColMajor },
	func(*scene) any { return int32(5) },
	func(*scene) []any { return []any{int32(5), word(6), int32(7), word(8)} },

	func(*scene) algo.Op[word] { return algo.Sum[word]() },
	(*scene).counts, (*scene).flags,

	func(sc *scene) nccl.ID { return Must(nccl.NewID(sc.dev)) },
	func(*scene) nccl.Op { return nccl.Sum },
	(*scene).communicator,
)

func makers(all ...any) map[reflect.Type]reflect.Value {
	byResult := map[reflect.Type]reflect.Value{}
	for _, maker := range all {
		byResult[reflect.TypeOf(maker).Out(0)] = reflect.ValueOf(maker)
	}
	return byResult
}

// arguments returns good ones for f, ready for use on any stream. A parameter takes the next special argument
// if that fits it, a number is otherwise 1, and a variadic parameter takes the special arguments that are left.
func (sc *scene) arguments(f reflect.Value) (args []reflect.Value) {
	var given []reflect.Value
	if get := special[sc.name]; get != nil {
		for _, v := range get(sc) {
			given = append(given, reflect.ValueOf(v))
		}
	}
	for i, typ := 0, f.Type(); i < typ.NumIn(); i++ {
		switch in, zero := typ.In(i), reflect.Zero(typ.In(i)); {
		case typ.IsVariadic() && i == typ.NumIn()-1:
			args, given = slices.Concat(args, given), nil
		case len(given) > 0 && given[0].Type().AssignableTo(in):
			args, given = append(args, given[0]), given[1:]
		case byType[in].IsValid():
			args = append(args, byType[in].Call([]reflect.Value{reflect.ValueOf(sc)})[0])
		case zero.CanInt() || zero.CanUint():
			args = append(args, reflect.ValueOf(1).Convert(in))
		default:
			sc.t.Fatalf("byType has no argument of type %v", in)
		}
	}
	require.Empty(sc.t, given, "special arguments are left over")
	require.NoError(sc.t, sc.setup.Sync())
	return args
}
