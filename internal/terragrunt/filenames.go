package terragrunt

import (
	"regexp"
	"strings"
)

// The names of Terragrunt's files.
const (
	unitFile        = "terragrunt.hcl"
	autoIncludeFile = "terragrunt.autoinclude.hcl"
	valuesFile      = "terragrunt.values.hcl"
	// StackFile declares the units of a stack.
	StackFile = "terragrunt.stack.hcl"
	// StackDirName is where a stack's units are generated.
	StackDirName = ".terragrunt-stack"
)

var (
	configurationName = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)
	varFileName       = regexp.MustCompile(`\.tfvars(\.json)?$`)
)

// IsUnitFile reports whether a file of this name makes its directory a unit.
func IsUnitFile(name string) bool { return strings.TrimSuffix(name, ".json") == unitFile }

// IsConfiguration reports whether a file is part of a Terraform or OpenTofu module.
func IsConfiguration(path string) bool { return configurationName.MatchString(path) }

// IsVarFile reports whether a file is named like one of variable definitions.
func IsVarFile(path string) bool { return varFileName.MatchString(path) }

func isTerraformFile(path string) bool { return IsConfiguration(path) || IsVarFile(path) }
