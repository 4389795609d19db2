package include_test

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/ptx/include"
)

func ExampleHeader() {
	fmt.Println(include.Name, strings.Contains(include.Header(), "namespace purecuda"))
	// Output: purecuda.cuh true
}
