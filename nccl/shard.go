package nccl

import "github.com/purecuda/purecuda/internal/base/errs"

// Shard returns the half-open range of n items that falls to a rank when size ranks share them evenly:
// the first n%size ranks get one more than the others. A rank that is out of range gets none.
func Shard(n, rank, size int) (start, end int) {
	if n < 0 || rank < 0 || rank >= size {
		return 0, 0
	}
	each, extra := n/size, n%size
	return rank*each + min(rank, extra), (rank+1)*each + min(rank+1, extra)
}

// A partition cuts columns among ranks: rank i has those from element i up to element i+1.
type partition []int

func evenPartition(n, size int) partition {
	p := make(partition, size+1)
	for rank := range size {
		_, p[rank+1] = Shard(n, rank, size)
	}
	return p
}

// newPartition refuses counts that do not cut n columns among size ranks. name is what errors call them.
func newPartition(name string, counts []int, n, size int) (partition, error) {
	if len(counts) != size {
		return nil, errs.New(errs.Argument, "%s has %d counts for %d ranks", name, len(counts), size)
	}
	p := make(partition, size+1)
	for rank, count := range counts {
		if count < 0 || count > n-p[rank] {
			break
		}
		if p[rank+1] = p[rank] + count; rank == size-1 && p[size] == n {
			return p, nil
		}
	}
	return nil, badShape("%s is %v, which does not share out %d columns", name, counts, n)
}

func (p partition) ranks() int { return len(p) - 1 }

func (p partition) total() int { return p[p.ranks()] }

func (p partition) count(rank int) int { return p[rank+1] - p[rank] }

func (p partition) largest() (count int) {
	for rank := range p.ranks() {
		count = max(count, p.count(rank))
	}
	return count
}
