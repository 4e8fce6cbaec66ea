// Package conformance holds azdrift's verdicts against the plans of real
// Terraform and the real azurerm provider, all run against the simulator.
//
// It has only tests, behind the build tag "conformance". docs/development/conformance.md
// describes the method and how to add to it.
package conformance
