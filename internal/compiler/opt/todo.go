package opt

import "github.com/purecuda/purecuda/internal/compiler/ir"

func prove(*ir.Func) bool              { return false }
func widen(*unit)                      {}
func versionLoops(*ir.Func) bool       { return false }
func reduceStrength(*ir.Func) bool     { return false }
func unrollCountedLoops(*ir.Func) bool { return false }
func coalesce(*ir.Func) bool           { return false }
func mergeChecks(*ir.Func) bool        { return false }
func narrow(*ir.Func) bool             { return false }
func expandDivisions(*ir.Func) bool    { return false }
func sinkToFailures(*ir.Func) bool     { return false }
func isFailure(*ir.Block) bool         { return false }
