package bindgen

import "strconv"

// Scope is a set of names that are taken.
type Scope map[string]bool

// Claim takes and returns the first of the candidates that is free. If none is,
// it numbers the last.
func (s Scope) Claim(candidates ...string) string {
	for n := 0; ; n++ {
		name := candidates[min(n, len(candidates)-1)]
		if n >= len(candidates) {
			name += strconv.Itoa(n - len(candidates) + 2)
		}
		if !s[name] {
			s[name] = true
			return name
		}
	}
}
