//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// config is a Terraform configuration and the inputs that go with it. Both
// tools take the same flags and environment.
type config struct {
	files      map[string]string
	flags, env []string
}

func newConfig() *config { return &config{files: map[string]string{}} }

// add appends a line or a block to a file.
func (c *config) add(file, format string, args ...any) {
	c.files[file] += fmt.Sprintf(format, args...) + "\n"
}

func (c *config) include(part *config) {
	for file, text := range part.files {
		c.files[file] += text
	}
	c.flags = append(c.flags, part.flags...)
	c.env = append(c.env, part.env...)
}

func (c *config) String() string {
	var text strings.Builder
	for _, file := range slices.Sorted(maps.Keys(c.files)) {
		fmt.Fprintf(&text, "# %s\n%s", file, c.files[file])
	}
	for _, input := range slices.Concat(c.flags, c.env) {
		fmt.Fprintf(&text, "# with %s\n", input)
	}
	return text.String()
}
