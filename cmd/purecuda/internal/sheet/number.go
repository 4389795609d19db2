package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	// grouped is 1048576, 1,048,576, 1.048.576, 1 048 576 or 10,48,576, perhaps with a fraction of zeros.
	grouped = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:\.\d{3})+|(?:['’_\p{Zs}]\d{3})+))(?:[.,]0+)?$`)
	// ambiguous is 4.000 or 4,000: four in one country and four thousand in the next.
	ambiguous  = regexp.MustCompile(`^\+?[1-9]\d{0,2}[.,]000$`)
	scientific = regexp.MustCompile(`^(\d+)[.,]?(\d*)[eE]\+?(\d\d?)$`)
)

// Whole reads a whole number that is not negative, with or without separators of thousands.
func Whole(cell string) (int, error) {
	if match := scientific.FindStringSubmatch(cell); match != nil {
		units, fraction := match[1], match[2]
		shift, _ := strconv.Atoi(match[3]) // one or two digits
		if shift > len(fraction) {
			return 0, fmt.Errorf("%q may have been rounded; write all of its digits", cell)
		}
		if strings.Trim(fraction[shift:], "0") == "" {
			cell = units + fraction[:shift]
		}
	}
	match := grouped.FindStringSubmatch(cell)
	switch {
	case ambiguous.MatchString(cell):
		return 0, fmt.Errorf("%q could be units or thousands; write it with digits alone", cell)
	case match == nil:
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", cell)
	}
	digits := strings.Join(strings.FieldsFunc(match[1], func(r rune) bool { return r < '0' || r > '9' }), "")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0, fmt.Errorf("%q is too large", cell)
	}
	return n, nil
}
