package nccl

// A plan says how the ranks transpose a matrix whose columns are cut as src, into one whose columns are cut as dst.
//
// In step k, from 1 on, each rank sends a block to the rank k after it and receives one from the rank k before.
// All steps at once would need a shard of scratch for each direction, so they are taken in rounds.
type plan struct{ dst, src partition }

// block returns the number of elements that one rank sends to another.
func (p plan) block(from, to int) int { return p.src.count(from) * p.dst.count(to) }

// peers returns the ranks that a rank sends to and receives from in a step.
func (p plan) peers(rank, step int) (to, from int) {
	n := p.src.ranks()
	return (rank + step) % n, (rank + n - step) % n
}

// traffic returns the elements that a rank sends and receives in a step. It is never more than the largest shard.
func (p plan) traffic(rank, step int) int {
	to, from := p.peers(rank, step)
	return p.block(rank, to) + p.block(from, rank)
}

// A round is the steps from first up to end.
type round struct{ first, end int }

// rounds packs the steps so that no rank needs more scratch than the largest shard, and returns how much the given rank needs.
// All ranks must cut at the same steps, or NCCL could deadlock while it connects them.
func (p plan) rounds(rank int) (rounds []round, scratch int) {
	budget := max(p.src.largest()*p.dst.total(), p.dst.largest()*p.src.total())
	totals := make([]int, p.src.ranks()) // of each rank, in the last round
	for step := 1; step < len(totals); step++ {
		fits := len(rounds) > 0
		for r, total := range totals {
			fits = fits && p.traffic(r, step) <= budget-total
		}
		if !fits {
			clear(totals)
			rounds = append(rounds, round{first: step})
		}
		for r := range totals {
			totals[r] += p.traffic(r, step)
		}
		rounds[len(rounds)-1].end = step + 1
		scratch = max(scratch, totals[rank])
	}
	return rounds, scratch
}
