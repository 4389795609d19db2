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
package core
