// Package core does the bookkeeping that all back ends share: checks, lifetimes and stream tracking.
//
// The public packages are thin over it. Their handle types are defined as core's, so a conversion
// such as (*core.Stream)(s) opens one; their value types are [Opaque]. Errors from core do not name
// the public call: the caller adds that with errs.In.
//
// # Lifetimes
//
// Everything that must be given back is a resource. The program holds it through an owner, which
// is all that the garbage collector watches. A call holds each resource that it uses from the check
// until the work is enqueued, and lists its stream among the resource's users. Closing marks the
// resource; the last holder disposes of it, behind the work of every user.
//
// # Files
//
//	device, stream, event, graph, module*, kernel   one for each of CUDA's objects
//	resource*                                       what they all share: holds, users and disposal
//	call, steps                                     check and hold what one call uses
//	request*                                        Run, and the pool of streams
//	completion                                      what the host does once work has ended
//	recording, foreigncapture                       what a graph holds: ours, or another library's
//	preload                                         loading modules side by side
//	launch*                                         a kernel's arguments and shape
//	memory*                                         the kinds of memory, the limit, and running out
//	window*, shape, opaque                          parts of an allocation, and the layouts over them
//	stream_scratch                                  where a reduction's kernels pass on their results
//	copy, pipeline*, stagingpool                    copies, and how pageable memory passes through pinned
//	error*, download, pendingerror                  errors that show only once work has run
//	external*                                       other libraries' objects, which live as memory does
//	leaktracker                                     what a test forgot to close
package core
