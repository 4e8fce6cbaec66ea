// Package compare says what the next terraform apply would do to a stateful
// Azure resource, from four views of it: the configuration, the state, what is
// live in Azure, and what an earlier pass saw.
//
// It applies the provider's rules, and tells the readers what to fetch and
// keep. It does no I/O and reads no clock.
package compare
