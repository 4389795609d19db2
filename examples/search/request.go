package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/purecuda/purecuda/half"
)

// maxBodyBytes has room for the most queries, with all the digits of a float64 in each number.
const maxBodyBytes = 256 << 10

// A number is an element of a query. Unlike a float32, it refuses null and what a Float16 cannot hold.
type number half.Float16

func (n *number) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 32)
	h := half.ToFloat16(float32(x))
	if err != nil || notFinite(h) {
		return fmt.Errorf("%.40s is not a number between -65504 and 65504", text)
	}
	*n = number(h)
	return nil
}

// readQueries returns the queries of a request's body, one after another.
func readQueries(body io.Reader) ([]half.Float16, error) {
	var fields map[string][][]number
	text, err := io.ReadAll(body)
	err = cmp.Or(err, json.Unmarshal(text, &fields))
	queries, ok := fields["queries"]
	switch n := len(queries); {
	case errors.As(err, new(*json.UnmarshalTypeError)), err == nil && (!ok || len(fields) > 1):
		return nil, fmt.Errorf(`want {"queries": [[%d numbers], ...]}, and no other field`, dim)
	case err != nil:
		return nil, err
	case n < 1 || n > maxQueries:
		return nil, fmt.Errorf("there are %d queries, want 1 to %d", n, maxQueries)
	}
	all := make([]half.Float16, 0, len(queries)*dim)
	for i, query := range queries {
		if len(query) != dim {
			return nil, fmt.Errorf("query %d has %d numbers, want %d", i, len(query), dim)
		}
		for _, x := range query {
			all = append(all, half.Float16(x))
		}
	}
	return all, nil
}
