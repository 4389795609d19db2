package bindgen

// AddPreload writes a function, under a name claimed from f.Names, that loads all
// the modules added so far. Call it last: it imports package context, whose name
// would otherwise change what the file's other imports are called.
func (f *File) AddPreload(name string) {
	args := []string{"ctx"}
	for _, m := range f.modules {
		args = append(args, m.Var)
	}
	f.funcs.Comment(name + " loads the kernels of " + Printable(f.source) + " on dev, so that no launch has to.\n" +
		"A load holds up every stream of a GPU, so a server calls this when it starts.")
	f.funcs.Linef("func %s(ctx %s.Context, dev *%s.Device) error {", name, f.Qualifier("context"), f.Qualifier(ownImports["driver"]))
	f.funcs.List("return dev.Preload(", args, ")")
	f.funcs.Linef("}\n")
}
