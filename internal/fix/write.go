package fix

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

var (
	errFetched = hint.New("the configuration is fetched from a repository, which fix does not write to", "apply the diff with git apply in your own clone")
	errChanged = errors.New("changed since it was read; run fix again")
	errDamaged = errors.New("is not valid UTF-16, so writing it would change other bytes")
)

// Write replaces each edited file all at once, and returns the names of those it
// replaced. It replaces none unless all could be prepared, and every file that
// the edits depend on is as it was read.
func (p *Result) Write() (written []string, err error) {
	if p.Commit != "" {
		return nil, errFetched
	}
	var edited, last []*file
	for _, f := range p.files.edited() {
		// Should a rename fail, no ignore_changes entry has gone before its value.
		if f.unignores {
			last = append(last, f)
		} else {
			edited = append(edited, f)
		}
	}
	edited = append(edited, last...)
	staged := map[*file]string{}
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary)
		}
	}()
	for _, f := range edited {
		if staged[f], err = f.stage(); err != nil {
			return nil, fmt.Errorf("%s: %w", f.names[0], err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.files.byName)) {
		f := p.files.byName[name]
		if now, err := tfmodule.ReadFile(name); len(edited) > 0 && (err != nil || !bytes.Equal(now, f.raw) || tfmodule.RealPath(name) != f.path) {
			return nil, fmt.Errorf("%s: %w", name, errChanged)
		}
	}
	for _, f := range edited {
		if err := os.Rename(staged[f], f.path); err != nil {
			return written, fmt.Errorf("%s: %w", f.names[0], err)
		}
		delete(staged, f)
		written = append(written, f.names[0])
	}
	return written, nil
}

// stage writes the new text beside the file, under a name that Terraform skips.
func (f *file) stage() (string, error) {
	if again, err := f.codec.NewEncoder().Bytes(f.original.text); err != nil || !bytes.Equal(again, f.raw) {
		return "", errDamaged
	}
	content, err := f.codec.NewEncoder().Bytes(f.current.text)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(f.path)
	if err != nil {
		return "", errChanged
	}
	temporary, err := os.CreateTemp(filepath.Dir(f.path), ".azdrift-*")
	if err != nil {
		return "", err
	}
	keepOwner(temporary, info)
	_, err = temporary.Write(content)
	for _, next := range []error{temporary.Chmod(info.Mode()), temporary.Sync(), temporary.Close()} {
		if err == nil {
			err = next
		}
	}
	return temporary.Name(), err
}
