package compiler

import (
	"regexp"
	"slices"
	"strings"
)

var directiveShape = regexp.MustCompile(`^(?://|/\*)\s*(?:go:)?([\w-]+)(\s*:\s*|\s+)(\w+)(.*)`)

// looksLikeDirective reports whether a comment that lacks the exact prefix was meant to be a directive.
func looksLikeDirective(comment string) bool {
	m := directiveShape.FindStringSubmatch(comment)
	if m == nil || !slices.Contains(verbs, m[3]) {
		return false
	}
	tool, rest := strings.ToLower(m[1]), strings.Fields(strings.TrimSuffix(m[4], "*/"))
	if editDistance(tool, "purecuda") > 2 && tool != "goptx" {
		return false
	}
	if m[2] == ":" && comment[2] != '\t' { // with a tab, it is an example in a doc comment
		return true
	}
	// Otherwise it may be a sentence, unless all the rest of it would parse.
	_, err := parseDirective([]string{m[3] + " " + strings.Join(rest, " ")})
	return err == nil && comment[2] != '\t'
}

// suggest returns a question that offers the word nearest to typed, or nothing if none is near.
func suggest(typed string, words []string) string {
	typed = strings.ToLower(typed)
	best := slices.MinFunc(words, func(a, b string) int { return editDistance(typed, a) - editDistance(typed, b) })
	if editDistance(typed, best) > 2 {
		return ""
	}
	return "; did you mean " + best + "?"
}

// editDistance is the Levenshtein distance between the bytes of a and b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
