package abi

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/simt"
)

// A Site is a place where a kernel can panic. What the kernel reports is 15 words:
//
//	0      the site's index in Spec.Sites
//	1..3   a loop's indices, or -1 while a reduction combines results; else blockIdx<<32 | threadIdx along each axis
//	4..14  the operands of Format
//
// The verbs are %d (signed), %u (unsigned), %g (float64), %f (float32), %t (bool), %% and, last,
// %s: a length, and then as many of the string's bytes as fit.
type Site struct {
	File     string
	Line     int
	Format   string
	Negative string // if not empty, replaces Format when the first operand is negative
}

// combining stands for the first index while a reduction combines results.
const combining = -1

// describe returns the error for what a kernel on a GPU reported.
func (k *Kernel) describe(payload *core.ErrorPayload) error {
	if payload[0] >= uint64(len(k.Spec.Sites)) {
		return errs.New(errs.Panic, "kernel %s panicked at a place that its launcher does not know: run go generate", k.Spec.Name)
	}
	site, operands := &k.Spec.Sites[payload[0]], payload[4:]
	format := site.Format
	if site.Negative != "" && int64(operands[0]) < 0 {
		format = site.Negative
	}
	p := &simt.Panic{Message: expand(format, operands), File: site.File, Line: site.Line}
	for axis, word := range payload[1:4] {
		if p.Index[axis] = int(word); k.Spec.Indices == 0 {
			p.Index[axis], p.Block[axis] = int(uint32(word)), int(word>>32)
		}
	}
	return k.explain(p)
}

// explain words a kernel's failure, in the same way for every device.
func (k *Kernel) explain(err error) error {
	var p *simt.Panic
	if !errors.As(err, &p) {
		return errs.In("kernel "+k.Spec.Name, err)
	}
	var who string
	switch {
	case k.Spec.Indices == 0:
		who = "thread " + simt.Tuple(p.Index[:]) + " of block " + simt.Tuple(p.Block[:])
	case p.Index[0] == combining:
		who = "combining results"
	default:
		who = "index " + simt.Tuple(p.Index[:k.Spec.Indices])
	}
	return errs.New(errs.Panic, "kernel %s panicked at %s:%d, %s: %s", k.Spec.Name, p.File, p.Line, who, p.Message)
}

// expand replaces the verbs of a Site's format.
func expand(format string, operands []uint64) string {
	var b strings.Builder
	for {
		text, rest, _ := strings.Cut(format, "%")
		b.WriteString(text)
		if rest == "" {
			return b.String()
		}
		if format = rest[1:]; rest[0] == '%' || len(operands) == 0 {
			b.WriteByte('%')
			continue
		}
		fmt.Fprint(&b, operand(rest[0], operands))
		operands = operands[1:]
	}
}

// operand returns the value of the verb whose words come first.
func operand(verb byte, words []uint64) any {
	switch word := words[0]; verb {
	case 'u':
		return word
	case 'g':
		return math.Float64frombits(word)
	case 'f':
		return math.Float32frombits(uint32(word))
	case 't':
		return word != 0
	case 's':
		text := elem.Bytes(words[1:])
		if word > uint64(len(text)) {
			return strings.ToValidUTF8(string(text), "") + "..."
		}
		return string(text[:word])
	default:
		return int64(word)
	}
}
