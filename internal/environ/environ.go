// Package environ reads variables from a list in the form of [os.Environ].
package environ

import (
	"slices"
	"strings"
)

// Get returns a variable's value, or "". Of several entries the last counts, as
// it does for a child process.
func Get(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
