// Multigpu transposes a matrix whose columns are spread over several GPUs, and checks the result with an all-reduce.
//
// Under torchrun, srun or mpirun each process is one rank. Without a launcher, one process uses every GPU of the
// machine. Without a GPU, the ranks run on emulated ones.
//
//	go run ./examples/multigpu
//	torchrun --no-python --nproc-per-node 8 ./multigpu
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nccl"
)

type options struct {
	rows, cols int
	emulated   int    // ranks, where there is no GPU and no launcher
	device     string // in place of the GPU of the local rank
	folder     string // through which the ID passes
}

func main() {
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.rows, "rows", 250, "rows of the matrix")
	flag.IntVar(&o.cols, "cols", 131, "columns of the matrix")
	flag.IntVar(&o.emulated, "emulated", 4, "`ranks` to emulate, up to 8, without a GPU and a launcher")
	flag.StringVar(&o.device, "device", "", "under a launcher, the `name` of this rank's GPU (default: by the local rank)")
	flag.StringVar(&o.folder, "folder", ".", "under a launcher, a `folder` that all ranks can reach")
	timeout := flag.Duration("timeout", 2*time.Minute, "when to give up on the other ranks")
	flag.Parse()

	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	err := run(ctx, os.Stdout, o, os.Getenv)
	cancel()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, o options, getenv func(string) string) error {
	comms, err := connect(ctx, o, getenv)
	if err != nil {
		return err
	}
	failures := make([]error, len(comms))
	var ranks sync.WaitGroup
	for i, c := range comms {
		ranks.Go(func() {
			err := work(ctx, out, c, o.rows, o.cols)
			if err != nil {
				c.Abort() // so that neither Close nor the other ranks wait
			}
			failures[i] = errors.Join(err, c.Close())
		})
	}
	ranks.Wait()
	return errors.Join(failures...)
}

// connect returns the ranks that this process runs.
func connect(ctx context.Context, o options, getenv func(string) string) ([]*nccl.Comm, error) {
	env, err := findRankEnv(getenv)
	if err != nil {
		return nil, err
	}
	gpus, err := driver.Devices()
	switch {
	case err != nil:
		return nil, err
	case len(gpus) == 0 && env == nil:
		return emulate(ctx, o.emulated)
	case len(gpus) == 0 && env.rank == 0: // emulated ranks share a process, so the first runs them all
		return emulate(ctx, env.size)
	case len(gpus) == 0:
		return nil, nil
	case env == nil:
		return nccl.JoinAll(ctx, gpus)
	}
	dev := gpus[env.local%len(gpus)] // a launcher may show each process only its own GPU
	if o.device != "" {
		if dev, err = driver.Open(o.device); err != nil {
			return nil, err
		}
	}
	c, err := env.join(ctx, dev, o.folder)
	return []*nccl.Comm{c}, err
}

func emulate(ctx context.Context, ranks int) ([]*nccl.Comm, error) {
	var devs []*driver.Device
	for i := range ranks {
		dev, err := driver.Open(fmt.Sprint("emu:", i))
		if err != nil {
			return nil, err
		}
		devs = append(devs, dev)
	}
	return nccl.JoinAll(ctx, devs)
}
