package tfmodule

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/azdrift/azdrift/internal/locator"
)

var (
	// ErrOutside is the error for a read that would leave a checkout or a fetched package.
	ErrOutside    = errors.New("leads outside the repository or module that it came with")
	errNotRegular = errors.New("not a regular file")
	errTooLarge   = fmt.Errorf("larger than %d MiB", maxFileBytes>>20)
)

// checkoutPath is where path.cwd and abspath place a checkout, so that no value
// depends on the cache.
const checkoutPath = string(filepath.Separator) + "repository"

// disk is every read that the package makes. Paths are those that users see.
// The zero disk is this machine's, as it stands.
type disk struct {
	// root, if set, is the checkout that paths start at and cannot leave.
	root string
	// mounts has the real directory of each fetched module package, by the path
	// that terraform init would give it.
	mounts map[string]string
	// dependencies, if set, notes each result. Every read must therefore go through [tracked].
	dependencies *Dependencies
}

// mount returns the fetched package that holds path, and the rest of the path.
func (d disk) mount(path string) (dir, rest string) {
	if len(d.mounts) == 0 {
		return "", path
	}
	for at := filepath.Clean(path); at != filepath.Dir(at); at = filepath.Dir(at) {
		if dir := d.mounts[at]; dir != "" {
			rest, _ = filepath.Rel(at, path) // It is an ancestor.
			return dir, rest
		}
	}
	return "", path
}

func (d disk) isMounted(path string) bool {
	dir, _ := d.mount(path)
	return dir != ""
}

// confinement returns the directory that a read of path must stay in, if there is one.
func (d disk) confinement(path string) (dir, rest string) {
	if inner, found := strings.CutPrefix(path, checkoutPath); found && d.root != "" && (inner == "" || os.IsPathSeparator(inner[0])) {
		path = filepath.Clean("." + inner)
	}
	if dir, rest = d.mount(path); dir != "" {
		return dir, rest
	}
	return d.root, filepath.Clean(path)
}

func access[T any](d disk, path string, free func(string) (T, error), confined func(*os.Root, string) (T, error)) (result T, err error) {
	dir, rest := d.confinement(path)
	if dir == "" {
		return free(path)
	}
	if !filepath.IsLocal(rest) {
		return result, ErrOutside
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return result, err
	}
	defer root.Close()
	// A checkout ties each link that would lead outside into a loop.
	if result, err = confined(root, rest); errors.Is(err, syscall.ELOOP) {
		err = ErrOutside
	}
	return result, err
}

// Stat is good for the kind of file only: the rest is not noted.
func (d disk) Stat(path string) (fs.FileInfo, error) {
	look := func(d disk, path string) (fs.FileInfo, error) { return access(d, path, os.Stat, (*os.Root).Stat) }
	return tracked(d, "kind", path, look, func(w io.Writer, info fs.FileInfo) { fmt.Fprint(w, info.Mode().Type()) })
}

// ReadFile returns a regular file of at most 8 MiB.
func (d disk) ReadFile(path string) ([]byte, error) {
	return tracked(d, "content", path, disk.content, func(w io.Writer, content []byte) { _, _ = w.Write(content) })
}

func (d disk) readDir(path string) ([]fs.DirEntry, error) {
	look := func(d disk, path string) ([]fs.DirEntry, error) {
		return access(d, path, os.ReadDir, func(root *os.Root, rest string) ([]fs.DirEntry, error) {
			return fs.ReadDir(root.FS(), filepath.ToSlash(rest))
		})
	}
	return tracked(d, "entries", path, look, func(w io.Writer, entries []fs.DirEntry) {
		for _, entry := range entries {
			fmt.Fprintf(w, "%q %v\n", entry.Name(), entry.Type())
		}
	})
}

// Identity is the same for every path to one directory.
func (d disk) Identity(path string) (string, error) {
	if _, err := d.Stat(path); err != nil {
		return "", err
	}
	dir, rest := d.confinement(path)
	return d.realPath(filepath.Join(dir, rest)), nil
}

// realPath and exists look past any confinement.
func (d disk) realPath(path string) string {
	resolved, _ := tracked(d, "real path", path, func(_ disk, path string) (string, error) { return RealPath(path), nil }, writePlain)
	return resolved
}

func (d disk) exists(path string) bool {
	found, _ := tracked(d, "exists", path, func(_ disk, path string) (bool, error) {
		_, err := os.Lstat(path)
		return err == nil, nil
	}, writePlain)
	return found
}

// Abs is [filepath.Abs], with a checkout always in the same place.
func (d disk) Abs(path string) (string, error) {
	if d.root == "" || filepath.IsAbs(path) {
		return filepath.Abs(path)
	}
	return filepath.Join(checkoutPath, path), nil
}

// Sub returns a directory for [fs.Glob] and [fs.Stat].
func (d disk) Sub(dir string) fs.FS { return subtree{d, dir} }

// subtree is a directory of a disk, for [fs.Glob].
type subtree struct {
	disk disk
	dir  string
}

// Open is never called, since Glob prefers the other two methods.
func (subtree) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (s subtree) Stat(name string) (fs.FileInfo, error) {
	return s.disk.Stat(filepath.Join(s.dir, name))
}

func (s subtree) ReadDir(name string) ([]fs.DirEntry, error) {
	return s.disk.readDir(filepath.Join(s.dir, name))
}

// content refuses devices and pipes, which could block or never end.
func (d disk) content(path string) ([]byte, error) {
	info, err := d.Stat(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, pathError(path, errNotRegular)
	}
	file, err := access(d, path, os.Open, (*os.Root).Open)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxFileBytes)+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, maxFileBytes+1)); err != nil {
		return nil, pathError(path, err)
	}
	if content.Len() > maxFileBytes {
		return nil, pathError(path, errTooLarge)
	}
	return content.Bytes(), nil
}

func pathError(path string, err error) error {
	return fmt.Errorf("%s: %w", path, locator.WithoutPath(err))
}

// ReadText returns a file as UTF-8 with plain line ends.
func (d disk) ReadText(path string) ([]byte, error) {
	content, err := d.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, pathError(path, err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

// ReadFile returns a file's bytes, within the limits of an evaluation.
func ReadFile(path string) ([]byte, error) { return disk{}.ReadFile(path) }

// ListFiles lists the paths of what is in a directory and is no directory itself.
func (d disk) ListFiles(dir string) (paths []string, err error) {
	entries, err := d.readDir(dir)
	if err != nil {
		return nil, pathError(dir, err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}
