package misused

//purecuda:kernel // want in a test file
func inTest() {}
