// Package tuning is the table of tile sizes and thresholds of package algo, with a file for each family.
// Kernels import it, so run go generate after a change.
package tuning
