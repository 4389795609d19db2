// Package gonumbench compares package cpuops with gonum. Nothing imports it, so users never download gonum.
package gonumbench
