package plaintext

import "strconv"

// Count puts a number before a noun that has a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
