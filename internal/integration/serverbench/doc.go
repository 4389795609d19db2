// Package serverbench measures requests under a server's load. It has only benchmarks.
package serverbench
