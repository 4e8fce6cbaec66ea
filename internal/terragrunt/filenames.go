package terragrunt

import (
	"strings"

	"github.com/azdrift/azdrift/internal/tfmodule"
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

// IsUnitFile reports whether a file of this name makes its directory a unit.
func IsUnitFile(name string) bool { return strings.TrimSuffix(name, ".json") == unitFile }

func isTerraformFile(path string) bool {
	return tfmodule.IsConfiguration(path) || tfmodule.IsVarFile(path)
}
