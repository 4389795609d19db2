// Package nccl moves and reduces data among GPUs, on one machine or many, through NVIDIA's NCCL.
//
// A [Comm] is one rank of a communicator. [JoinAll] makes the ranks of one process; [Join] makes one,
// from an [ID] that the processes share. NCCL 2.18 or later is loaded on first use: libnccl.so.2, or the file that
// $PURECUDA_NCCL_LIBRARY names. On emulated GPUs and on the CPU the same calls work without it, within one process,
// and ranks that disagree get [ErrMismatch] where real ones would hang.
//
// # Rules
//
// The rules of package driver hold: a call checks everything first, enqueues its work on a stream, and keeps its
// memory alive until that work has ended. A refused call leaves the communicator as it was.
//
// All ranks make the same collective calls, in the same order. A call may wait on the host for the other ranks,
// so each rank needs a goroutine of its own, unless their calls are in one [Group].
//
// Reductions take elements whose underlying type is int8, uint8, a 32-bit or 64-bit integer or a float, and
// the types of package half, [Float16] and [BFloat16]. Sum and Avg also take complex numbers.
// The other calls move any element bit for bit.
//
// # Failure
//
// A communicator is aborted when a context ends while a call or [Comm.Sync] waits, when NCCL reports a failure
// such as a lost peer, and by [Comm.Abort]. Its work then ends early, its calls return [ErrAborted], and the device
// stays usable. What that work was writing is undefined, so the next Sync of its stream and the next download of
// its dst return the error too.
//
// On the stream of a [driver.Device.Run], the error of a call sticks, and the Run's context ends its waits too.
// A call that is skipped, because an error has stuck or that context has ended, aborts its communicator.
package nccl
