package tfmodule

import (
	"os"
	"path/filepath"
	"runtime"
)

// RealPath is absolute, with the links resolved in as much of it as exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(absolute(path)); err == nil {
		return resolved
	}
	path = filepath.Clean(absolute(path))
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// absolute does not clean: after a link, ".." is the parent of the link's target.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if runtime.GOOS == "windows" { // It cleans a path before it follows links.
		path, _ = filepath.Abs(path)
		return path
	}
	dir, _ := os.Getwd()
	return dir + string(filepath.Separator) + path
}

// Within reports whether a path is a directory or below it, going by names alone.
func Within(dir, file string) bool {
	dir, _ = filepath.Abs(dir)
	file, _ = filepath.Abs(file)
	relative, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(relative)
}
