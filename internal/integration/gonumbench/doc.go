// Package gonumbench compares package internal/ops/cpu with gonum. Nothing imports it, so users never download gonum.
package gonumbench
