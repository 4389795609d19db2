package main

import (
	"fmt"
	"regexp"
	"strings"
)

// A constant is a declaration in the header of constants. Its value is left to nvcc.
type constant struct{ name, comment string }

var constantLine = regexp.MustCompile(`^constexpr int (\w+) = [^;,]+;\s*// (.+)$`)

// findConstants lists the constants of the header. It refuses any other code there, so that none is missed.
func findConstants(header string) ([]constant, error) {
	var constants []constant
	for i, line := range strings.Split(header, "\n") {
		line = strings.TrimSpace(line)
		if m := constantLine.FindStringSubmatch(line); m != nil {
			constants = append(constants, constant{m[1], m[2]})
		} else if line != "" && line != "#pragma once" && !strings.HasPrefix(line, "//") {
			return nil, fmt.Errorf("%s:%d: want \"constexpr int NAME = VALUE; // COMMENT\"", constantsHeader, i+1)
		}
	}
	return constants, nil
}
