package terragrunt

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"io"
	"path/filepath"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// cachedCopy returns where Terragrunt copies a source's package on this machine.
func (u *Unit) cachedCopy(s *source) string {
	cache := tfmodule.CacheDirName
	for _, f := range u.main.layers {
		if a := f.body.Attributes["download_dir"]; a != nil {
			dir, _ := textOf(attribute{f, a}.value())
			cache = cmp.Or(dir, cache)
			break
		}
	}
	address := *s.address
	address.RawQuery = ""
	return filepath.Join(resolve(u.dir, cache), digest(filepath.ToSlash(u.dir)), digest(address.String()))
}

// digest is how Terragrunt names a path, an address or a version.
func digest(s string) string {
	sum := sha1.Sum([]byte(s))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// installedFiles lists the module's own files in Terragrunt's copy, if that is of this very
// source and version. The unit's and the generated files there may be out of date.
func (u *Unit) installedFiles(s *source) (paths []string, installed bool) {
	top := u.cachedCopy(s)
	dir := u.diskPath(filepath.Join(top, s.subdir))
	version, _ := u.loader.ReadFile(u.diskPath(filepath.Join(top, ".terragrunt-source-version")))
	// A copy in a checkout is of somebody else's run.
	if u.loader.Options.Root != "" || string(version) != digest(s.address.Query().Encode()) {
		return nil, false
	}
	manifest, err := u.loader.ReadFile(filepath.Join(dir, ".terragrunt-module-manifest"))
	copied := map[string]bool{}
	for decoder := gob.NewDecoder(bytes.NewReader(manifest)); err == nil; {
		var entry struct{ Path string }
		if err = decoder.Decode(&entry); filepath.Dir(entry.Path) == filepath.Join(top, s.subdir) {
			copied[filepath.Base(entry.Path)] = true
		}
	}
	all, _ := u.loader.ListFiles(dir)
	for _, path := range all {
		if !copied[filepath.Base(path)] && (!isTerraformFile(path) || !u.isSigned(path)) {
			paths = append(paths, path)
		}
	}
	return paths, errors.Is(err, io.EOF)
}
