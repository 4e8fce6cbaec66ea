//go:build !unix

package state

import (
	"io/fs"
	"time"
)

func lastChange(_ string, info fs.FileInfo) (inode uint64, changed time.Time) {
	return 0, info.ModTime()
}
