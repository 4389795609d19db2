package comment

import (
	"regexp"
	"strings"
)

type tokenKind int

const (
	code tokenKind = iota
	comment
	directive
)

type token struct {
	kind          tokenKind
	text          string
	line, endLine int
	startsLine    bool
}

var (
	// A number may hold a ', which does not start a character literal.
	word      = regexp.MustCompile(`^(?:\d[\w.']*|[\pL\pN_$]+)`)
	rawString = regexp.MustCompile(`^(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`)
	quoted    = regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\(?s:.))*"?|'(?:[^'\\\n]|\\(?s:.))*'?)`)
)

// scan cuts C++ text into tokens, finely enough to tell comments from code.
func scan(text string) []token {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	var tokens []token
	line, startsLine := 1, true
	for text != "" {
		if c := text[0]; c <= ' ' {
			if c == '\n' {
				line, startsLine = line+1, true
			}
			text = text[1:]
			continue
		}
		kind, n := next(text, startsLine)
		t := token{kind, text[:n], line, line + strings.Count(text[:n], "\n"), startsLine}
		tokens = append(tokens, t)
		text, line, startsLine = text[n:], t.endLine, false
	}
	return tokens
}

// next returns the kind and the length of the token that text starts with.
func next(text string, startsLine bool) (tokenKind, int) {
	switch {
	case strings.HasPrefix(text, "//"):
		return comment, logicalLine(text)
	case strings.HasPrefix(text, "/*"):
		return comment, through(text, 2, "*/")
	case startsLine && text[0] == '#':
		return directive, logicalLine(text)
	}
	if m := rawString.FindStringSubmatch(text[:min(len(text), 24)]); m != nil {
		return code, through(text, len(m[0]), ")"+m[1]+`"`)
	}
	if text[0] == '"' || text[0] == '\'' {
		return code, len(quoted.FindString(text))
	}
	return code, max(1, len(word.FindString(text[:min(len(text), 256)])))
}

// logicalLine is the length of text's first line and those that continue it.
func logicalLine(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\n' && text[i-1] != '\\' {
			return i
		}
	}
	return len(text)
}

// through is the length of text up to and including the first end past from.
func through(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return len(text)
}
