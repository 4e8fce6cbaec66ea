package checkout

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// TarGz unpacks a gzipped tar archive.
func (w *Writer) TarGz(ctx context.Context, content io.Reader) error {
	return w.unpack(ctx, content, walkTarGz)
}

// Zip unpacks a zip archive.
func (w *Writer) Zip(ctx context.Context, content io.Reader) error {
	return w.unpack(ctx, content, walkZip)
}

// unpack saves the archive first, since it is read twice.
func (w *Writer) unpack(ctx context.Context, content io.Reader, walk func(*io.SectionReader, visitor) error) error {
	file, err := os.CreateTemp(w.scratch, "archive")
	if err != nil {
		return err
	}
	defer file.Close()
	length, err := io.Copy(file, content)
	if err != nil {
		return err
	}
	return w.extract(ctx, func(visit visitor) error {
		return walk(io.NewSectionReader(file, 0, length), func(m member) error {
			// Careless packing includes .git. It is left out, but counts towards the limits.
			if m.name = path.Clean(m.name); strings.HasPrefix(m.name+"/", ".git/") {
				m.name, m.mode = ".", fs.ModeDir
			}
			return visit(m)
		})
	})
}

func walkTarGz(file *io.SectionReader, visit visitor) error {
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unpacked); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		m := member{header.Name, header.FileInfo().Mode(), header.Size, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }}
		switch header.Typeflag {
		case tar.TypeSymlink:
			m = link(header.Name, header.Linkname)
		case tar.TypeLink:
			return errors.New("it has a hard link")
		case tar.TypeXGlobalHeader:
			continue
		}
		if err := visit(m); err != nil {
			return err
		}
	}
}

func walkZip(file *io.SectionReader, visit visitor) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if err := visit(member{f.Name, f.Mode(), f.FileInfo().Size(), f.Open}); err != nil {
			return err
		}
	}
	return nil
}
