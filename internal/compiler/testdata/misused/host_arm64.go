package misused

//purecuda:kernel // want loaded without this file
func onOneHost() {}
