package syntax

import (
	"fmt"
	"strings"
)

type tokenKind uint8

const (
	tokenEOF    tokenKind = iota
	tokenName             // add, %r1, $L__BB0_1
	tokenDotted           // .reg, .u32, .shared::cta, with the dot
	tokenNumber
	tokenString // with the quotes
	tokenPunct
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) String() string {
	if t.kind == tokenEOF {
		return "the end of the text"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// lexer yields one token at a time. Its first error sticks and turns the rest of
// the text into tokenEOF, so callers need check only where they loop.
type lexer struct {
	src   string
	pos   int
	line  int
	tok   token
	depth int
	err   *Error
}

func newLexer(src []byte) lexer {
	text, _, _ := strings.Cut(string(src), "\x00") // a driver stops at a NUL too
	l := lexer{src: strings.TrimPrefix(text, "\ufeff"), line: 1}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		l.failAt(1, "the text is UTF-16; save it as UTF-8")
	}
	l.next()
	return l
}

func (l *lexer) failAt(line int, format string, args ...any) {
	if l.err == nil {
		l.err = &Error{Line: line, Message: fmt.Sprintf(format, args...)}
	}
	l.pos, l.tok = len(l.src), token{line: line}
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.tok.line, format, args...) }

func (l *lexer) unexpected(want string) { l.fail("want %s, found %v", want, l.tok) }

// next returns the current token and moves to the one after it.
func (l *lexer) next() token {
	current := l.tok
	l.skipSpace()
	start, line := l.pos, l.line
	kind := l.scanToken()
	if l.err == nil {
		if kind == tokenEOF {
			line = max(current.line, 1)
		}
		l.tok = token{kind, l.src[start:l.pos], line}
	}
	return current
}

func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.tok
}

func (l *lexer) at(text string) bool { return l.tok.text == text }

func (l *lexer) accept(text string) bool {
	if !l.at(text) {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.unexpected(fmt.Sprintf("%q", text))
	}
}

func (l *lexer) take(kind tokenKind, what string) string {
	if l.tok.kind != kind {
		l.unexpected(what)
	}
	return l.next().text
}

// nest counts one level of recursion, until the matching unnest.
func (l *lexer) nest() {
	if l.depth++; l.depth > MaxNesting {
		l.fail("nested more than %d deep", MaxNesting)
	}
}

func (l *lexer) unnest() { l.depth-- }

// list calls item for each comma-separated element, up to and including end.
func (l *lexer) list(end string, item func()) {
	if l.accept(end) {
		return
	}
	for item(); l.accept(","); {
		item()
	}
	l.expect(end)
}

// skipGroup drops everything from the current opening bracket to its partner.
func (l *lexer) skipGroup(open, end string) {
	line := l.tok.line
	l.expect(open)
	for depth := 1; depth > 0; l.next() {
		switch l.tok.text {
		case open:
			depth++
		case end:
			depth--
		case "":
			l.fail("the %q on line %d is never closed", open, line)
			return
		}
	}
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.src) {
		rest := l.src[l.pos:]
		switch c := rest[0]; {
		case c == '\n':
			l.line++
			l.pos++
		case c == ' ' || c >= '\t' && c <= '\r':
			l.pos++
		case c == '#' || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "@@DWARF"):
			text, _, _ := strings.Cut(rest, "\n")
			l.pos += len(text)
		case strings.HasPrefix(rest, "/*"):
			text, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				l.failAt(l.line, "the comment is never closed")
				return
			}
			l.line += strings.Count(text, "\n")
			l.pos += len(text) + len("/**/")
		default:
			return
		}
	}
}

func (l *lexer) byteAt(offset int) byte {
	if i := l.pos + offset; i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' }

func (l *lexer) scanWord() {
	for l.pos++; isWord(l.byteAt(0)); {
		l.pos++
	}
}

func (l *lexer) scanToken() tokenKind {
	switch c := l.byteAt(0); {
	case c == 0:
		return tokenEOF
	case isDigit(c):
		l.scanNumber()
		return tokenNumber
	case isWord(c) || c == '%' && isWord(l.byteAt(1)):
		l.scanWord()
		return tokenName
	case c == '.' && isWord(l.byteAt(1)):
		for l.scanWord(); l.byteAt(0) == ':' && l.byteAt(1) == ':'; l.scanWord() {
			l.pos++
		}
		return tokenDotted
	case c == '"':
		l.scanString()
		return tokenString
	}
	if _, ok := precedence[l.src[l.pos:min(l.pos+2, len(l.src))]]; ok && l.byteAt(1) != 0 {
		l.pos++
	}
	l.pos++
	return tokenPunct
}

func (l *lexer) scanNumber() {
	decimal := l.byteAt(0) != '0' || !strings.ContainsRune("xfd", rune(l.byteAt(1)|0x20))
	l.scanWord()
	if decimal && l.byteAt(0) == '.' {
		l.scanWord()
	}
	if sign := l.byteAt(0); decimal && l.byteAt(-1)|0x20 == 'e' && (sign == '+' || sign == '-') {
		l.scanWord()
	}
}

func (l *lexer) scanString() {
	for l.pos++; l.byteAt(0) != '"'; l.pos++ {
		if l.byteAt(0) == '\\' {
			l.pos++
		}
		if c := l.byteAt(0); c == 0 || c == '\n' {
			l.failAt(l.line, "the string is never closed")
			return
		}
	}
	l.pos++
}
