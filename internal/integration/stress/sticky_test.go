package stress

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

var streamType = reflect.TypeFor[*driver.Stream]()

// eachStreamCall is eachSceneCall for the calls that give a stream work, or wait for it.
func eachStreamCall(t *testing.T, dev *driver.Device, test func(t *testing.T, name string, f reflect.Value)) {
	noWork := []string{"driver.Stream.Close", "driver.Stream.Device", "driver.Stream.Err", "driver.Stream.Handle", "driver.Stream.String"}
	eachSceneCall(t, dev, func(t *testing.T, name string, f reflect.Value) {
		takesStream := name == "driver.Args.Launch"
		for i := range f.Type().NumIn() {
			takesStream = takesStream || f.Type().In(i) == streamType
		}
		if takesStream && !slices.Contains(noWork, name) {
			test(t, name, f)
		}
	})
}

func TestEveryCallOnAStuckStreamDoesNothing(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r := newRig(t, dev)
		eachStreamCall(t, dev, func(t *testing.T, name string, f reflect.Value) {
			sc := r.newScene(t, name, 0, nil)
			var first error
			err := sc.inRun(func() {
				args := sc.arguments(f)
				first = sc.s.Do(func(uintptr) error { return errors.New("the first error") })
				require.ErrorContains(t, first, "the first error")
				work := r.spy.work.Load()
				requireIsStuck(t, name, first, sc.invoke(f, args).err)
				require.Equal(t, work, r.spy.work.Load(), "calls of the back end")
			})
			require.Same(t, first, err)
			require.True(t, agree(sc.end(), sc.before()), "memory was written")
		})
	})
}

// requireIsStuck checks that a call returned the error that has stuck, as it is.
func requireIsStuck(t *testing.T, name string, stuck, err error) {
	t.Helper()
	if _, wrapped := wrappers[name]; wrapped {
		require.ErrorIs(t, err, stuck)
	} else {
		require.Same(t, stuck, err)
	}
}

// A mistake spoils a call's arguments or its scene, and makes the call. It reports false if there is no nth of its kind.
type mistake func(sc *scene, n int, args []reflect.Value, call func()) bool

var mistakes = map[string]mistake{
	"a zero argument": replaceArgument(reflect.Zero),
	"a negative number or a short slice": replaceArgument(func(typ reflect.Type) reflect.Value {
		switch zero := reflect.Zero(typ); {
		case zero.CanInt():
			return reflect.ValueOf(-1).Convert(typ)
		case typ.Kind() == reflect.Slice:
			return reflect.MakeSlice(typ, 1, 1)
		}
		return reflect.Value{}
	}),
	"something freed, closed or cancelled": func(sc *scene, n int, _ []reflect.Value, call func()) bool {
		if n < len(sc.owned) {
			require.NoError(sc.t, sc.owned[n].release())
		}
		call()
		return n < len(sc.owned)
	},
}

func replaceArgument(by func(reflect.Type) reflect.Value) mistake {
	return func(sc *scene, n int, args []reflect.Value, call func()) bool {
		if n < len(args) {
			typ := args[n].Type()
			if sc.name == "driver.Kernel.Launch" && n > 2 { // nothing can check a null pointer or a number that a kernel is given
				typ = reflect.TypeFor[any]()
			}
			if bad := by(typ); bad.IsValid() && typ != streamType && typ != reflect.TypeFor[driver.Args]() { // those name the stream
				args[n] = bad
			}
		}
		call()
		return n < len(args)
	}
}

func TestEveryErrorOfEveryCallSticks(t *testing.T) {
	dev := drivertest.NewGPU(t)
	r := newRig(t, dev)
	failDriverCall := func(_ *scene, n int, _ []reflect.Value, call func()) bool {
		return drivertest.WithFailure(dev, n+1, call)
	}
	eachStreamCall(t, dev, func(t *testing.T, name string, f reflect.Value) {
		errorsSeen := 0
		try := func(kind string, spoil mistake) {
			for n, more := 0, true; more; n++ {
				sc := r.newScene(t, name, 0, nil)
				var got outcome
				err := sc.inRun(func() {
					args := sc.arguments(f)
					more = spoil(sc, n, args, func() { got = sc.invoke(f, args) })
				})
				if sc.end(); got.err != nil {
					require.Error(t, err, "%s, number %d: the call returned %v", kind, n, got.err)
					requireIsStuck(t, name, err, got.err)
					errorsSeen++
				}
			}
		}
		for kind, spoil := range mistakes {
			try(kind, spoil)
		}
		try("a driver call that fails", failDriverCall)
		require.Positive(t, errorsSeen)
	})
}
