package sheet

import "regexp"

// formula matches where a spreadsheet would start a formula. In many countries it splits a line at semicolons too.
var formula = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

// Text returns a cell that a spreadsheet shows as text: it has an apostrophe before what would be a formula.
func Text(cell string) string { return formula.ReplaceAllString(cell, "$1'$2") }
