// Package sigguard protects Go's signal handlers from a C library that calls signal().
//
// NVRTC does so for each compile. It installs a handler for SIGINT and SIGTERM that
// ends the process, so os/signal never sees one that arrives meanwhile. Afterwards it
// puts Go's handler back, but signal() drops the SA_ONSTACK flag, without which the
// Go runtime dies at the next such signal.
//
// [Disable] prevents both. [Preserve] repairs the flag where Disable has had no effect.
// Both do nothing outside Linux.
package sigguard
