package comment

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	lineMark  = regexp.MustCompile(`^//+!?<?`)
	blockMark = regexp.MustCompile(`^/\*+!?<?|\**\*/$`)
	star      = regexp.MustCompile(`^\s*\*+(\s|$)`)
	rule      = regexp.MustCompile(`^\s*[-=*/#~_]{4,}\s*$`)
	brief     = regexp.MustCompile(`^(\s*)[@\\]brief\s+`)
	param     = regexp.MustCompile(`^(\s*)[@\\]t?param(?:\[[\w, ]*\])?\s+(\w+)\s*`)
)

// plainText joins comments into text without comment marks, rules, Doxygen's
// commonest commands or anything that Go source may not hold.
func plainText(comments []token) string {
	var lines []string
	for _, c := range comments {
		lines = append(lines, unmark(strings.Map(printable, c.text))...)
	}
	lines = dedent(lines)
	for i, line := range lines {
		line = brief.ReplaceAllString(rule.ReplaceAllString(line, ""), "$1")
		lines[i] = strings.TrimRightFunc(param.ReplaceAllString(line, "$1  - $2: "), unicode.IsSpace)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func printable(r rune) rune {
	if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return -1
}

func unmark(text string) []string {
	if strings.HasPrefix(text, "//") {
		return strings.Split(lineMark.ReplaceAllString(text, ""), "\n")
	}
	lines := strings.Split(blockMark.ReplaceAllString(text, ""), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = star.ReplaceAllString(lines[i], "$1")
	}
	return append([]string{strings.TrimSpace(lines[0])}, dedent(lines[1:])...)
}

// dedent removes the indentation that all lines of text share.
func dedent(lines []string) []string {
	least := -1
	for _, line := range lines {
		text := strings.TrimLeft(line, " \t")
		if n := len(line) - len(text); text != "" && !rule.MatchString(line) && (least < 0 || n < least) {
			least = n
		}
	}
	for i, line := range lines {
		if least > 0 && !rule.MatchString(line) {
			lines[i] = line[min(least, len(line)):]
		}
	}
	return lines
}
