// Package lexer cuts preprocessed C and C++ into tokens.
package lexer

import (
	"regexp"
	"strconv"
	"strings"
)

// Token is a word, a literal, "::", any other mark on its own, or a whole #pragma pack.
type Token struct {
	Text string
	Line int // in its own source file, as the line markers give it
}

// IsName reports whether t is an identifier or a keyword.
func (t Token) IsName() bool { return t.Text != "" && inWord(t.Text[0]) && !isDigit(t.Text[0]) }

// Tokens is a run of tokens.
type Tokens []Token

var (
	lineMarker = regexp.MustCompile(`^#\s*(?:line\s+)?(\d+)`)
	packPragma = regexp.MustCompile(`^#\s*pragma\s+pack\b`)
)

// Scan returns the tokens of text, which has no comments. No literal reaches past the end of its line.
func Scan(text string) Tokens {
	var tokens Tokens
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "#") {
			for ; line != ""; line = strings.TrimSpace(line[len(tokens[len(tokens)-1].Text):]) {
				tokens = append(tokens, Token{line[:tokenLength(line)], number})
			}
		} else if m := lineMarker.FindStringSubmatch(line); m != nil {
			number, _ = strconv.Atoi(m[1])
			number--
		} else if packPragma.MatchString(line) {
			tokens = append(tokens, Token{line, number})
		}
	}
	return tokens
}

func tokenLength(text string) int {
	n := 1
	switch first := text[0]; {
	case inWord(first):
		for n < len(text) && (inWord(text[n]) || isDigit(first) && text[n] == '\'') {
			n++
		}
	case first == '"' || first == '\'':
		for ; n < len(text) && text[n] != first; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n = min(n+1, len(text))
	case strings.HasPrefix(text, "::"):
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

// Text returns that of token i, or "" past the end.
func (ts Tokens) Text(i int) string {
	if i >= len(ts) {
		return ""
	}
	return ts[i].Text
}

// After returns the index that follows token i, or if that opens a bracket, all up to the closing one.
// Angle brackets do not count.
func (ts Tokens) After(i int) int {
	for depth := 0; i < len(ts); {
		switch ts[i].Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// AfterAttribute returns the index that follows the attribute or alignas at i. It is i if there is none.
func (ts Tokens) AfterAttribute(i int) int {
	switch text, next := ts.Text(i), ts.Text(i+1); {
	case next == "(" && (text == "__attribute__" || text == "__declspec" || text == "alignas"):
		return ts.After(i + 1)
	case text == "[" && next == "[":
		return ts.After(i)
	}
	return i
}
