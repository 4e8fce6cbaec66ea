//go:build !unix

package fix

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its rights from its directory.
func keepOwner(*os.File, fs.FileInfo) {}
