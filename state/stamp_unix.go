//go:build unix

package state

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// lastChange returns a file's inode and when that last changed. Unlike the time
// of modification, no copy or archive can carry these over.
func lastChange(path string, _ fs.FileInfo) (inode uint64, changed time.Time) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0, time.Now()
	}
	return stat.Ino, time.Unix(stat.Ctim.Unix())
}
