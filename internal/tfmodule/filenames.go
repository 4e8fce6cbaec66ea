package tfmodule

import (
	"regexp"
	"strings"
)

var (
	configurationName = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)
	varFileName       = regexp.MustCompile(`\.tfvars(\.json)?$`)
)

// IsConfiguration reports whether a file is part of a Terraform or OpenTofu module.
func IsConfiguration(path string) bool { return configurationName.MatchString(path) }

// IsVarFile reports whether a file is named like one of variable definitions.
func IsVarFile(path string) bool { return varFileName.MatchString(path) }

// IsJSON reports whether a file is in JSON syntax.
func IsJSON(path string) bool { return strings.HasSuffix(path, ".json") }
