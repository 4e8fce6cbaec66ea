package checkout

import (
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
	scratch     string
	limit, used size
	links       map[string]string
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

// admit counts an entry, checks its name and makes room for it.
func (w *Writer) admit(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if w.used.Entries++; w.used.Entries > w.limit.Entries {
		return fmt.Errorf("it has more than the limit of %d files", w.limit.Entries)
	}
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") {
		return fmt.Errorf("it has a file with a name that is not safe: %.100q", name)
	}
	return w.root.MkdirAll(path.Dir(name), 0o700)
}

// add writes a directory, a link or a regular file, and passes over the rest.
func (w *Writer) add(ctx context.Context, name string, mode fs.FileMode, content io.Reader) error {
	if err := w.admit(ctx, name); err != nil {
		return err
	}
	switch mode.Type() {
	case fs.ModeDir:
		return w.root.MkdirAll(name, 0o700)
	case fs.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
		w.links[name] = string(target)
		return err
	case 0:
		return w.addFile(name, content)
	}
	return nil
}

func (w *Writer) addFile(name string, content io.Reader) error {
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, w.limit.Bytes-w.used.Bytes+1))
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if w.used.Bytes += written; w.used.Bytes > w.limit.Bytes {
		return fmt.Errorf("its files are larger than the limit of %d MiB", w.limit.Bytes>>20)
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
