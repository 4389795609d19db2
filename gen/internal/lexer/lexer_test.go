package lexer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const sample = "# 7 \"a.cu\" 2\nns::A<B<é>> x = 1'000;\r\n#pragma once\n#pragma pack(2)\n#line 40 \"b.h\"\n\"a \\\" {\" '}' 'cut \\"

func TestScan(t *testing.T) {
	assert.Equal(t, `[{ns 7} {:: 7} {A 7} {< 7} {B 7} {< 7} {é 7} {> 7} {> 7} {x 7} {= 7} {1'000 7} {; 7} `+
		`{#pragma pack(2) 9} {"a \" {" 40} {'}' 40} {'cut \ 40}]`, fmt.Sprint(Scan(sample)))
}

func TestBrackets(t *testing.T) {
	tokens := Scan("__attribute__((a(1))) [[b]] f(x[1]) {")
	assert.Equal(t, []int{9, 14, 14}, []int{tokens.AfterAttribute(0), tokens.AfterAttribute(9), tokens.AfterAttribute(14)})
	assert.Equal(t, []int{15, 21, 22}, []int{tokens.After(14), tokens.After(15), tokens.After(21)})
}

func FuzzScan(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		for _, token := range Scan(text) {
			assert.True(t, token.Text != "" && strings.Contains(text, token.Text))
		}
	})
}
