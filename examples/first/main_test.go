package main

func Example() {
	main()
	// Output: [1 3 5 2 4 6] <nil>
}
