//go:build !unix

package ledger

// handOver has nothing to do where a file inherits its directory's rights.
func (Directory) handOver(string) {}
