package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nccl"
)

// launchers lists their variables, the innermost first: torchrun and mpirun often run within a Slurm job.
var launchers = []struct {
	rank, size, local string
	job               []string // tell this run from others
}{
	{"RANK", "WORLD_SIZE", "LOCAL_RANK", []string{"MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT"}},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", []string{"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
	{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", []string{"SLURM_JOB_ID", "SLURM_STEP_ID"}},
}

// A rankEnv is what a launcher has told this process.
type rankEnv struct {
	rank, size int
	local      int // the rank within this machine
	job        string
}

// findRankEnv returns nil if no launcher has started the process.
func findRankEnv(getenv func(string) string) (*rankEnv, error) {
	for _, l := range launchers {
		if getenv(l.rank) == "" || getenv(l.size) == "" {
			continue
		}
		var failure error
		number := func(name string) int {
			n, err := strconv.ParseUint(getenv(name), 10, 31)
			if err != nil {
				failure = errors.Join(failure, fmt.Errorf("$%s is %q, want a number from 0 on", name, getenv(name)))
			}
			return int(n)
		}
		p := &rankEnv{rank: number(l.rank), size: number(l.size)}
		if p.local = p.rank; getenv(l.local) != "" {
			p.local = number(l.local)
		}
		if failure == nil && p.rank >= p.size {
			failure = fmt.Errorf("$%s is %d, but $%s is %d", l.rank, p.rank, l.size, p.size)
		}
		for _, name := range l.job {
			p.job += "-" + url.QueryEscape(getenv(name))
		}
		return p, failure
	}
	return nil, nil
}

// join passes the ID from rank 0 to the others through a file, which lasts until all have joined.
func (p *rankEnv) join(ctx context.Context, dev *driver.Device, folder string) (*nccl.Comm, error) {
	path := filepath.Join(folder, "multigpu"+p.job+".id")
	var id nccl.ID
	var err error
	if p.rank == 0 {
		id, err = publishID(dev, path)
		defer os.Remove(path) //nolint:errcheck // it is missing if publishing failed
	} else {
		id, err = awaitID(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	return nccl.Join(ctx, dev, id, p.rank, p.size)
}

func publishID(dev *driver.Device, path string) (nccl.ID, error) {
	id, err := nccl.NewID(dev)
	if err != nil {
		return id, err
	}
	if err := os.WriteFile(path+".new", []byte(id.String()), 0o600); err != nil {
		return id, err
	}
	return id, os.Rename(path+".new", path) // so that nobody reads half of it
}

func awaitID(ctx context.Context, path string) (id nccl.ID, err error) {
	for {
		text, err := os.ReadFile(path)
		if err == nil {
			err = id.UnmarshalText(text)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return id, err
		}
		select {
		case <-ctx.Done():
			return id, fmt.Errorf("rank 0 has not written %s: %w", path, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
