package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const maxLinkBytes = 4096

// Writer fills one tree, within the limits.
type Writer struct {
	root *os.Root
	web  *http.Client
	// scratch is for downloads, and goes when the tree is done.
	scratch string
	limit   size
	links   map[string]string
}

func (c *Cache) write(ctx context.Context, dir, scratch string, fill Fill) (kept manifest, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return kept, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return kept, err
	}
	defer root.Close()
	w := &Writer{root: root, web: c.web, scratch: scratch, limit: c.limit, links: map[string]string{}}
	if kept.Label, err = fill(ctx, w); err != nil {
		return kept, err
	}
	if err := w.placeLinks(); err != nil {
		return kept, err
	}
	kept.Size, err = measure(dir)
	return kept, err
}

// member is a file, a directory or a link in a commit or an archive.
type member struct {
	name string
	mode fs.FileMode
	size int64
	// open gives a file's content, or a link's target.
	open func() (io.ReadCloser, error)
}

func link(name, target string) member {
	return member{name: name, mode: fs.ModeSymlink, open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(target)), nil }}
}

type visitor func(member) error

// extract walks twice, so that no file is written unless all are within the limits.
func (w *Writer) extract(ctx context.Context, walk func(visitor) error) error {
	var total size
	if err := walk(func(m member) error { return cmp.Or(ctx.Err(), w.check(m, &total)) }); err != nil {
		return err
	}
	return walk(func(m member) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.add(m)
	})
}

// check adds a member to the total.
func (w *Writer) check(m member, total *size) error {
	switch {
	case total.Entries >= w.limit.Entries:
		return fmt.Errorf("it has more than the limit of %d files and directories", w.limit.Entries)
	case m.size < 0 || m.size > w.limit.Bytes-total.Bytes:
		return fmt.Errorf("its files are larger than the limit of %d MiB", w.limit.Bytes>>20)
	case strings.Count(m.name, "/") > maxTreeDepth:
		return fmt.Errorf("its directories are nested more than %d deep", maxTreeDepth)
	case !fs.ValidPath(m.name) || !filepath.IsLocal(m.name) || strings.Contains(strings.ToLower("/"+m.name+"/"), "/.git/"):
		return fmt.Errorf("it has a file with a name that is not safe: %.100q", m.name)
	}
	total.Entries, total.Bytes = total.Entries+1, total.Bytes+m.size
	return nil
}

// add writes a directory, a link or a regular file, and passes over the rest.
func (w *Writer) add(m member) error {
	switch m.mode.Type() {
	case fs.ModeDir:
		return w.root.MkdirAll(m.name, 0o700)
	case fs.ModeSymlink, 0:
	default:
		return nil
	}
	if err := w.root.MkdirAll(path.Dir(m.name), 0o700); err != nil {
		return err
	}
	content, err := m.open()
	if err != nil {
		return err
	}
	defer content.Close()
	if m.mode.IsRegular() {
		return w.addFile(m, content)
	}
	target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
	w.links[m.name] = string(target)
	return err
}

// addFile holds a file to the size that was checked.
func (w *Writer) addFile(m member, content io.Reader) error {
	file, err := w.root.OpenFile(m.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, m.size+1))
	if err = cmp.Or(err, file.Close()); err == nil && written != m.size {
		return fmt.Errorf("it has a file that is not of the size that it states: %.100q", m.name)
	}
	return err
}

// placeLinks comes last, so that no file is written through a link. One that
// leads outside is pointed at itself: were it dropped, the resources in it would
// seem removed, and now reading it fails.
func (w *Writer) placeLinks() error {
	for name, target := range w.links {
		if err := w.root.Symlink(target, name); err != nil {
			return err
		}
	}
	for name := range w.links {
		if _, err := w.root.Stat(name); err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := w.root.Remove(name); err != nil {
			return err
		}
		if err := w.root.Symlink(path.Base(name), name); err != nil {
			return err
		}
	}
	return nil
}
