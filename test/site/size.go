package site

import "testing"

// Size returns how large a test should make a loop or its data: full, or short under -short.
func Size(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}
