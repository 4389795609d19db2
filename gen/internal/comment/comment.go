// Package comment finds the doc comments of declarations in C++ source.
package comment

import (
	"cmp"
	"slices"
)

// Source is the text of one file.
type Source struct{ tokens []token }

// Parse reads any text. It accepts a BOM and CRLF line ends.
func Parse(text string) *Source { return &Source{scan(text)} }

// Doc returns the plain text of the comment on a declaration, or "". The
// declaration is the one that has name on the given line, or else, as when a
// macro makes it, the first one there.
func (s *Source) Doc(line int, name string) string {
	first := s.firstOn(line)
	for i := first; i < len(s.tokens) && s.tokens[i].line == line; i++ {
		if s.tokens[i].text == name {
			return s.doc(i)
		}
	}
	if first == len(s.tokens) || s.tokens[first].line != line {
		return ""
	}
	return plainText(s.above(first))
}

// EnumeratorDoc is Doc for a member of the enum that is declared on line.
func (s *Source) EnumeratorDoc(line int, name string) string {
	for i := s.firstOn(line); i < len(s.tokens) && s.tokens[i].text != "}"; i++ {
		if s.tokens[i].text == name {
			return s.doc(i)
		}
	}
	return ""
}

func (s *Source) firstOn(line int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, line, func(t token, line int) int { return cmp.Compare(t.line, line) })
	return i
}

func (s *Source) doc(name int) string {
	return cmp.Or(plainText(s.above(name)), plainText(s.beside(name)))
}

// above returns the comments that end right above the declaration of a name.
func (s *Source) above(name int) []token {
	declarator := true // nothing but * and comments lies between i and the name
	for i := name - 1; i >= 0; i-- {
		switch t := s.tokens[i]; {
		case t.kind == comment && t.startsLine:
			return s.groupEndingAt(i)
		case t.kind == directive, t.text == ";", t.text == "{", t.text == "}", t.text == "," && declarator,
			t.text == "public", t.text == "protected", t.text == "private":
			return nil
		case t.kind == code && t.text != "*":
			declarator = false
		}
	}
	return nil
}

// groupEndingAt returns the run of whole-line comments that ends at last, if no
// blank line follows it.
func (s *Source) groupEndingAt(last int) []token {
	i := last
	for i >= 0 && s.tokens[i].kind == comment && s.tokens[i].startsLine && s.tokens[i].endLine+1 >= s.tokens[i+1].line {
		i--
	}
	return s.tokens[i+1 : last+1]
}

// beside returns the comment that follows a one-line declaration of a name.
func (s *Source) beside(name int) []token {
	ended := false
	for i := name + 1; i < len(s.tokens) && s.tokens[i].line == s.tokens[name].line; i++ {
		switch t := s.tokens[i]; {
		case t.kind == comment:
			return s.tokens[i : i+1]
		case ended, t.text == "{", t.text == "}", t.text == "(":
			return nil
		case t.text == ";", t.text == ",":
			ended = true
		}
	}
	return nil
}
