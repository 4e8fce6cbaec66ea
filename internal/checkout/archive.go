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
	unpacked, err := gzip.NewReader(content)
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
		content := io.Reader(archive)
		switch header.Typeflag {
		case tar.TypeSymlink:
			content = strings.NewReader(header.Linkname)
		case tar.TypeLink:
			return errors.New("it has a hard link")
		case tar.TypeXGlobalHeader:
			continue
		}
		if err := w.addArchived(ctx, header.Name, header.FileInfo().Mode(), content); err != nil {
			return err
		}
	}
}

// Zip unpacks a zip archive.
func (w *Writer) Zip(ctx context.Context, content io.Reader) error {
	file, err := os.CreateTemp(w.scratch, "zip")
	if err != nil {
		return err
	}
	defer file.Close()
	length, err := io.Copy(file, content)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, length)
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		content, err := member.Open()
		if err != nil {
			return err
		}
		err = w.addArchived(ctx, member.Name, member.Mode(), content)
		_ = content.Close() // It was only read.
		if err != nil {
			return err
		}
	}
	return nil
}

// addArchived leaves out the .git directory that careless packing includes.
func (w *Writer) addArchived(ctx context.Context, name string, mode fs.FileMode, content io.Reader) error {
	if name = path.Clean(name); strings.HasPrefix(name+"/", ".git/") {
		name, mode = ".", fs.ModeDir
	}
	return w.add(ctx, name, mode, content)
}
