package demangle

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var names = []struct{ symbol, want string }{
	{"saxpy", "saxpy"},
	{"_Z5saxpyifPKfPf", "saxpy"},
	{"_ZL5locali", "local"},
	{"_ZN5image4blurEPf", "image::blur"},
	{"_ZN12_GLOBAL__N_14anonEi", "anon"},
	{"_ZN10_INTERNAL12ns12_GLOBAL__N_11vE", "ns::v"},
	{"_Z4fillIfEvPT_", "fill<float>"},
	{"_Z4packIJijyEEvDpT_", "pack<int,unsigned int,unsigned long long>"},
	{"_Z4packIJEEvDpT_", "pack<>"},
	{"_ZN2ns2in2tkIfLi4ELb1EL5Color5EEEvPT_", "ns::in::tk<float,4,true,(Color)5>"},
	{"_ZN2ns2in2tkINS0_1PELin2ELb0EEEvPT_", "ns::in::tk<ns::in::P,-2,false>"},
	{"_ZN8purecuda6VectorIK3VecIiLi2EEEE", "purecuda::Vector<const Vec<int,2>>"},
	{"_Z4PairI3BoxIiES0_IfEE", "Pair<Box<int>,Box<float>>"},
	{"_Z4PairIPK1AS1_S2_E", "Pair<const A*,const A,const A*>"},
	{"_Z3BoxIA3_fE", "Box<float[3]>"},
	{"_ZN3BoxIiE5InnerE", "Box<int>::Inner"},
	{"_ZSt6size_t", "std::size_t"},
	{"_Z3BoxISt4pairIiiES1_E", "Box<std::pair<int,int>,std::pair<int,int>>"},
	{"_ZN4OverUt_E", "Over::"},
	{"_ZN2ns3tagB5cxx11E", "ns::tag"},

	// What cannot be read is left out, or left alone.
	{"_ZN2ns5applyIXadL_Z1fiEEEEvPi", "ns::apply"},
	{"_Z3BoxIS5_E", "Box"},
	{"_ZZ4mainE5local", "_ZZ4mainE5local"},
	{"_Z99short", "_Z99short"},
	{"_Z", "_Z"},
	{"_Z1fI" + strings.Repeat("P", 1000) + "iE", "f"},
}

func TestName(t *testing.T) {
	for _, tt := range names {
		assert.Equal(t, tt.want, Name(tt.symbol), tt.symbol)
	}
}

func TestSubstitutionsCannotExplode(t *testing.T) {
	symbol := "_Z1fI1PIiiE"
	for _, last := range "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		symbol += "S0_IS" + string(last) + "_S" + string(last) + "_E"
	}
	assert.Equal(t, "f", Name(symbol+"E"))
}

func FuzzName(f *testing.F) {
	for _, tt := range names {
		f.Add(tt.symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		assert.LessOrEqual(t, len(Name(symbol)), len(symbol)+3*maxLength)
	})
}
