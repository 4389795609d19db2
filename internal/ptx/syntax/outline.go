package syntax

// Outline is what a host needs to know about a module in order to use it.
type Outline struct {
	Major, Minor int    // the PTX ISA version
	Target       string // such as "sm_60"
	Kernels      []Signature
	Variables    []Variable
}

// Signature describes how a kernel is launched.
type Signature struct {
	Name   string
	Params []Param

	MaxThreads, RequiredThreads, RequiredCluster [3]int // zero if absent
}

// Param is one parameter of a kernel. A struct is an Array of "b8".
type Param struct {
	Name, Type          string // Type is such as "u32", "f64" or "b8"
	Size, Align, Offset int
	Array               bool
}

// Variable is a variable that a module defines outside its functions.
type Variable struct {
	Name, Space string // Space is such as "global", "const" or "shared"
	Size, Align int
}

// Scan returns the outline of a module. It skips bodies and directives that it
// does not know. Its error is an *Error.
func Scan(src []byte) (*Outline, error) {
	m, err := Skim(src)
	if err != nil {
		return nil, err
	}
	return m.Outline(), nil
}

// Skim is [Parse], but skips what [Scan] does. Each body is empty.
func Skim(src []byte) (*Module, error) { return parse(src, true) }

// Outline lists the kernels and variables that m defines.
func (m *Module) Outline() *Outline {
	o := &Outline{Major: m.Major, Minor: m.Minor, Target: m.Target}
	for _, f := range m.Functions {
		if f.Entry && f.Body != nil {
			o.Kernels = append(o.Kernels, f.Signature())
		}
	}
	for _, d := range m.Variables {
		if d.Linkage != Extern {
			o.Variables = append(o.Variables, Variable{d.Name, d.Space, d.Size, d.Align})
		}
	}
	return o
}

// Signature lays out f's parameters, each at its own alignment.
func (f *Function) Signature() Signature {
	s := Signature{Name: f.Name, MaxThreads: f.MaxThreads, RequiredThreads: f.RequiredThreads, RequiredCluster: f.RequiredCluster}
	for _, d := range f.Params {
		offset := (s.ParamBytes() + d.Align - 1) &^ (d.Align - 1)
		s.Params = append(s.Params, Param{d.Name, d.Type, d.Size, d.Align, offset, len(d.Dims) > 0 || d.Vector > 1})
	}
	return s
}

// ParamBytes returns the offset of the last parameter's end.
func (s *Signature) ParamBytes() int {
	if len(s.Params) == 0 {
		return 0
	}
	last := s.Params[len(s.Params)-1]
	return last.Offset + last.Size
}
