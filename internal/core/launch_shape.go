package core

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// volume, like the other helpers of checkShape, takes a pointer: copying an array that was just written stalls the processor.
func volume(d *[3]int) int { return d[0] * d[1] * d[2] }

// checkShape refuses a launch that the kernel or the device cannot take. A Y or Z of 0 becomes 1.
func (k *Kernel) checkShape(d *Device, s *backend.Shape) error {
	defaultYZ(&s.Grid)
	defaultYZ(&s.Block)
	if err := checkDims("grid", &s.Grid, 0, &d.props.MaxGrid); err != nil {
		return err
	}
	if s.Grid[0] == 0 && s.Block[0] == 0 {
		return nil // the zero config, which launches nothing
	}
	if err := checkDims("block", &s.Block, 1, &d.props.MaxBlock); err != nil {
		return err
	}
	if threads := volume(&s.Block); threads > k.attributes.MaxThreadsPerBlock {
		return errs.New(errs.Argument, "block %s has %d threads, but the kernel takes at most %d", Shape(s.Block[:]...), threads, k.attributes.MaxThreadsPerBlock)
	}
	if want := &k.signature.RequiredThreads; want[0] != 0 && *want != s.Block {
		return errs.New(errs.Argument, "block is %s, but the kernel requires %s", Shape(s.Block[:]...), Shape(want[:]...))
	}
	if err := k.allowShared(d, s.SharedBytes); err != nil {
		return err
	}
	if err := k.checkCluster(d, s); err != nil || !s.Cooperative {
		return err
	}
	if !d.props.Cooperative {
		return errs.New(errs.Unsupported, "%s has no cooperative launches", d.name)
	}
	resident, err := k.occupancy(d, volume(&s.Block), s.SharedBytes)
	if most := resident * d.props.Multiprocessors; err == nil && volume(&s.Grid) > most {
		return errs.New(errs.Argument, "a cooperative grid must run all at once, and %s runs %d such blocks, not %d", d.name, most, volume(&s.Grid))
	}
	return err
}

func (k *Kernel) checkCluster(d *Device, s *backend.Shape) error {
	want, given := &k.signature.RequiredCluster, s.Cluster[0]|s.Cluster[1]|s.Cluster[2] != 0
	if !given && want[0] == 0 {
		return nil
	}
	if !d.props.Clusters {
		return errs.New(errs.Unsupported, "clusters need a GPU of compute capability 9.0 or later, and %s has none", d.name)
	}
	cluster := *want
	if given {
		defaultYZ(&s.Cluster)
		if cluster = s.Cluster; want[0] != 0 && cluster != *want {
			return errs.New(errs.Argument, "cluster is %s, but the kernel requires %s", Shape(cluster[:]...), Shape(want[:]...))
		}
	}
	for axis, blocks := range cluster {
		if blocks < 1 || blocks > d.props.MaxGrid[axis] || s.Grid[axis]%blocks != 0 {
			return errs.New(errs.Argument, "grid %s is not a whole number of clusters of %s", Shape(s.Grid[:]...), Shape(cluster[:]...))
		}
	}
	return nil
}

func defaultYZ(d *[3]int) {
	for axis := 1; axis < 3; axis++ {
		if d[axis] == 0 {
			d[axis] = 1
		}
	}
}

func checkDims(what string, d *[3]int, least int, most *[3]int) error {
	for axis, n := range d {
		if n < least || n > most[axis] {
			return errs.New(errs.Argument, "%s is %s, but %c must be from %d to %d", what, Shape(d[:]...), "XYZ"[axis], least, most[axis])
		}
	}
	return nil
}
