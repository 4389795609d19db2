// Graph records several operations once, replays them for each frame with one call, and then updates the recording.
// The operations transpose a frame and put it on a larger canvas.
//
//	go run ./examples/graph
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func main() {
	dev, err := driver.Default()
	if err == nil {
		err = run(os.Stdout, dev)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// transposeOnto returns the work to record: canvas gets the transpose of frame, with zeros around it.
func transposeOnto(canvas, frame views.Matrix[int32]) func(*driver.Stream) error {
	return func(s *driver.Stream) error {
		turned, scratch, err := views.AllocMatrix[int32](s, frame.Cols(), frame.Rows())
		if err != nil {
			return err
		}
		defer scratch.Free() // the graph keeps the memory until it is closed
		if err := ops.Transpose(s, turned, frame); err != nil {
			return err
		}
		return ops.Pad(s, canvas, turned)
	}
}

func run(w io.Writer, dev *driver.Device) error {
	s := dev.Stream()
	frame, frameMemory, err := views.AllocMatrix[int32](s, 2, 3)
	if err != nil {
		return err
	}
	defer frameMemory.Free()
	canvas, canvasMemory, err := views.AllocMatrix[int32](s, 4, 2)
	if err != nil {
		return err
	}
	defer canvasMemory.Free()

	graph, err := dev.Capture(transposeOnto(canvas, frame))
	if err != nil {
		return err
	}
	defer graph.Close()

	// A graph records where the data is, not what it is: each launch sees the present frame.
	replay := func(pixels ...int32) error {
		if err := frame.CopyFrom(s, pixels); err != nil {
			return err
		}
		if err := graph.Launch(s); err != nil {
			return err
		}
		result, err := canvasMemory.Download(s)
		if err == nil {
			fmt.Fprintln(w, pixels, "->", result)
		}
		return err
	}
	for _, k := range []int32{1, 10} {
		if err := replay(k, 2*k, 3*k, 4*k, 5*k, 6*k); err != nil {
			return err
		}
	}

	// From here on, the first column of each frame is left out.
	if err := graph.Update(transposeOnto(canvas, frame.Range(0, 2, 1, 3))); err != nil {
		return err
	}
	return replay(1, 2, 3, 4, 5, 6)
}
