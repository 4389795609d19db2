// Package strict turns on the emulator's strict checks in the tests that import it, as package testkit does.
// PURECUDA_STRICT=0 turns them off again.
package strict

import "os"

func init() {
	const name = "PURECUDA_STRICT"
	if os.Getenv(name) == "" {
		_ = os.Setenv(name, "1") // the name and the value are valid
	}
}
