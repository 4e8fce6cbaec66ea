package checkout

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/gittest"
)

// formats pack files, each of which holds its own name, and unpack them again.
var formats = map[string]func(ctx context.Context, t *testing.T, w *Writer, names []string) error{
	"git": func(ctx context.Context, t *testing.T, w *Writer, names []string) error {
		repo, files := gittest.Init(t, t.TempDir()), map[string]string{}
		for _, name := range names {
			files[name] = name
		}
		repo.Commit(files)
		return w.Git(ctx, Remote{URL: repo.URL()})
	},
	"zip": func(ctx context.Context, _ *testing.T, w *Writer, names []string) error {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for _, name := range names {
			must(io.WriteString(must(archive.Create(name)), name))
		}
		return errors.Join(archive.Close(), w.Zip(ctx, &packed))
	},
	"tar.gz": func(ctx context.Context, _ *testing.T, w *Writer, names []string) error {
		var packed bytes.Buffer
		compressed := gzip.NewWriter(&packed)
		archive := tar.NewWriter(compressed)
		for _, name := range names {
			if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))}); err != nil {
				return err
			}
			must(io.WriteString(archive, name))
		}
		return errors.Join(archive.Close(), compressed.Close(), w.TarGz(ctx, &packed))
	},
}

func TestBadTreesAreRefusedBeforeAnyFileIsWritten(t *testing.T) {
	all, archives := slices.Collect(maps.Keys(formats)), []string{"zip", "tar.gz"}
	nested := func(depth int) []string { return []string{"a", strings.Repeat("d/", depth) + "f"} }
	few, roomy := size{Entries: 3, Bytes: 6}, size{Entries: 1000, Bytes: 1000}
	for _, c := range []struct {
		formats, names []string
		limit          size
		want           string
	}{
		{all, []string{"aa", "bb", "cc"}, few, ""},
		{all, []string{"a", "b", "c", "d"}, few, "limit of 3 files"},
		{all, []string{"aa", "bb", "ccc"}, few, "larger than the limit"},
		{all, nested(maxTreeDepth), roomy, ""},
		{all, nested(maxTreeDepth + 1), roomy, "nested more than 100 deep"},
		{archives, []string{"a", "../x"}, roomy, "not safe"},
		{archives, []string{"a", "b/.GIT/config"}, roomy, "not safe"},
	} {
		for _, format := range c.formats {
			cache := Open(t.TempDir(), nil)
			cache.limit = c.limit
			var written []fs.DirEntry
			_, err := cache.Keep(t.Context(), "name", "1", func(ctx context.Context, w *Writer) (string, error) {
				err := formats[format](ctx, t, w, c.names)
				written = must(fs.ReadDir(w.root.FS(), "."))
				return "", err
			})
			if c.want == "" && (err != nil || len(written) != len(c.names)) {
				t.Errorf("%s of %.10v: got %v, and %v", format, c.names, err, written)
			}
			if c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want) || len(written) > 0 || len(kept(cache.dir)) > 0) {
				t.Errorf("%s of %.10v: got %v; it wrote %v, and the cache holds %v", format, c.names, err, written, kept(cache.dir))
			}
		}
	}
}

func TestAFileIsHeldToItsStatedSize(t *testing.T) {
	_, err := Open(t.TempDir(), nil).Keep(t.Context(), "name", "1", func(ctx context.Context, w *Writer) (string, error) {
		return "", w.extract(ctx, func(visit visitor) error {
			return visit(member{name: "a", size: 1, open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("more")), nil }})
		})
	})
	if err == nil || !strings.Contains(err.Error(), "not of the size that it states") {
		t.Errorf("got %v", err)
	}
}
