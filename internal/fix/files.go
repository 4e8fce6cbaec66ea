package fix

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// file is read once, and edited in memory.
type file struct {
	// path is absolute and has no symbolic link. names are how sources reach it.
	path  string
	names []string
	// root is the checkout that names start at, if any.
	root  string
	raw   []byte
	codec encoding.Encoding
	// original is as on disk.
	original, current *revision
	// readers are the sources that load it.
	readers   []*source
	unignores bool
}

type files struct {
	root           string
	byName, byPath map[string]*file
}

func newFiles(root string) *files {
	return &files{root: root, byName: map[string]*file{}, byPath: map[string]*file{}}
}

func (set *files) onDisk(name string) string { return filepath.Join(set.root, name) }

// open reads a file the first time that it is asked for, by any name.
func (set *files) open(name string) (*file, error) {
	if f := set.byName[name]; f != nil {
		return f, nil
	}
	path := tfmodule.RealPath(set.onDisk(name))
	f := set.byPath[path]
	if f == nil {
		raw, err := tfmodule.ReadFile(set.onDisk(name))
		if err != nil {
			return nil, err
		}
		f = &file{path: path, root: set.root, raw: raw, codec: codecOf(raw)}
		text, err := f.codec.NewDecoder().Bytes(raw)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		f.original = newRevision(text, nil)
		f.current = f.original
	}
	f.names, set.byName[name], set.byPath[path] = append(f.names, name), f, f
	return f, nil
}

// codecOf returns the encoding to write a file back in. The mark stays in the text.
func codecOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// edited returns the files that have changed, by path.
func (set *files) edited() []*file {
	var edited []*file
	for _, f := range set.byPath {
		if !bytes.Equal(f.current.text, f.original.text) {
			edited = append(edited, f)
		}
	}
	slices.SortFunc(edited, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return edited
}
