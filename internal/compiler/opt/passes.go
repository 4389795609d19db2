package opt

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A pass has one of function, program and repeat. It gets tidy functions, and need not leave them so.
type pass struct {
	name     string
	required bool
	function func(*ir.Func) (changed bool)
	program  func(*unit)
	repeat   []pass // run in turn until none changes anything
}

// cleanup is the passes that make work for each other, and that the others leave work for.
func cleanup() pass {
	return pass{repeat: []pass{
		{name: "const", function: evaluateConstants, required: true},
		{name: "fold", function: fold},
		{name: "cfg", function: simplifyCFG},
		{name: "dce", function: removeDead, required: true},
		{name: "expand", function: expandShort},
		{name: "promote", function: promote},
		{name: "cse", function: eliminateCommon},
		{name: "select", function: convertIfs},
	}}
}

// pipeline is all the passes, in order.
func pipeline() []pass {
	prove, licm := pass{name: "prove", function: prove}, pass{name: "licm", function: hoistInvariants}
	return []pass{
		{name: "indices", program: passIndices, required: true},
		{name: "for", function: expandFor, required: true},
		{name: "inline", program: inline, required: true},
		{name: "nonnil", program: dropNilChecks},
		{repeat: []pass{
			cleanup(),
			{name: "rotate", function: rotateLoops},
			{name: "counters", function: joinCounters},
			{name: "unroll", function: unrollConstantLoops},
		}},
		{name: "memloops", function: expandLong, required: true},
		// Before any loop is copied, so that all copies round alike.
		{name: "fma", function: fuseProducts},
		cleanup(), licm,
		{name: "widen", program: widen},
		// From here on, once for each form of the kernel.
		{name: "small", program: assumeSmall},
		{name: "oneturn", program: removeTurns},
		cleanup(), prove, cleanup(), licm,
		{name: "version", function: versionLoops},
		cleanup(), prove, cleanup(), licm,
		{name: "strength", function: reduceStrength},
		cleanup(),
		{name: "unroll4", function: unrollCountedLoops},
		cleanup(), prove, cleanup(), licm,
		{name: "coalesce", function: coalesce},
		cleanup(),
		{name: "nowrap", function: markNoWrap},
		{name: "address", function: splitAddresses},
		{name: "narrow", function: narrow},
		{name: "divide", function: expandDivisions},
		{repeat: []pass{
			{name: "const", function: evaluateConstants, required: true},
			{name: "fold", function: foldConversions},
			{name: "cse", function: eliminateCommon},
			{name: "dce", function: removeDead, required: true},
		}},
		{name: "predicate", function: predicateArms},
		{name: "merge", function: mergeChecks},
		{name: "shortdiv", function: shortenDivisions},
		{name: "dce", function: removePromises, required: true},
		{name: "sink", function: sinkToFailures},
		{name: "spaces", program: inferSpaces, required: true},
		{name: "dce", function: removeDead, required: true},
	}
}

// Optional returns the names that Options.Disable takes. Only "fma" changes results.
func Optional() []string {
	var names []string
	var add func([]pass)
	add = func(passes []pass) {
		for _, p := range passes {
			add(p.repeat)
			if p.name != "" && !p.required && !slices.Contains(names, p.name) {
				names = append(names, p.name)
			}
		}
	}
	add(pipeline())
	return names
}
