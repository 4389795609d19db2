// Package repocheck tests the repository itself: that the API keeps its promises, and that the docs are true to the code.
package repocheck
