package cxx

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	for _, tt := range []struct{ name, scope, base, args, bare string }{
		{"", "", "", "", ""},
		{"unsigned  int", "", "unsigned  int", "", "unsigned int"},
		{"a::b::c", "a::b", "c", "", "c"},
		{"a::c<d::e, const f::g<int> >", "a", "c", "<d::e, const f::g<int> >", "c<e,const g<int>>"},
		{"Box<a::b>::Inner", "Box<a::b>", "Inner", "", "Inner"},
		{"k<<unnamed>::A *>", "", "k", "<<unnamed>::A *>", "k<A*>"},
		{":::", "", ":", "", ":"},
	} {
		scope, base, args := SplitName(tt.name)
		assert.Equal(t, []string{tt.scope, tt.base, tt.args, tt.bare}, []string{scope, base, args, BareName(tt.name)})
	}
}
