package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// source is where a unit's module comes from. It may hold a secret.
type source struct {
	at hcl.Range
	// address is that of the package, as Terragrunt spells it to name its copy.
	address *url.URL
	subdir  string
	// local is the package's directory, if it is one.
	local string
	// module is the same source as a module block would give it.
	module  tfmodule.RemoteModule
	private bool
	marks   tfeval.Marks
}

// source returns nil if the unit is its own module.
func (u *Unit) source() (*source, error) {
	found := merged(u.main.layers, "terraform", "", "source")
	if len(found) == 0 {
		return nil, nil
	}
	v, at := found[0].value(), found[0].NameRange
	u.chosen = u.chosen.With(v.Marks)
	address, known := u.withoutUnknownLogin(v, at)
	switch {
	case v.IsNull() || known && address == "":
		return nil, nil
	case !known:
		_, problem := textOf(v)
		return nil, notKnown(at, "terraform.source", problem)
	}
	s, err := parseSource(address, u.dir)
	if err != nil || s.local != "" && v.Marks.Secret() {
		return nil, tfmodule.ErrorAt(at, "terraform.source is not a path or an address")
	}
	if versions := merged(u.main.layers, "terraform", "", "version"); len(versions) > 0 && s.module.Version == "" {
		var problem string
		version := versions[0].value()
		u.chosen = u.chosen.With(version.Marks)
		if s.module.Version, problem = textOf(version); problem != "" {
			return nil, notKnown(versions[0].NameRange, "terraform.version", problem)
		}
	}
	s.marks = v.Marks
	s.at, s.private = at, v.Marks.Secret() || u.ReadOutside
	return s, nil
}

var unknownLogin = regexp.MustCompile(`://[^/@]*\x00[^/@]*@`)

// withoutUnknownLogin does without the token that a pipeline puts into a URL.
func (u *Unit) withoutUnknownLogin(v tfeval.Value, at hcl.Range) (address string, known bool) {
	if v.IsKnown() {
		address, problem := plainText(v)
		return address, problem == ""
	}
	for _, piece := range u.Pieces(v, at) {
		s, problem := textOf(piece)
		if problem != "" {
			s = "\x00"
		}
		address += s
	}
	address = unknownLogin.ReplaceAllString(address, "://")
	return address, !strings.Contains(address, "\x00")
}

var (
	forge      = regexp.MustCompile(`^(?:https?://)?((?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/?]+?)(?:\.git)?(?:/+([^?]*))?(\?.*)?$`)
	scpAddress = regexp.MustCompile(`^(?:git::)?([\w.-]+@[\w.-]+):/?(.+)$`)
)

func parseSource(address, dir string) (*source, error) {
	if parts := forge.FindStringSubmatch(address); parts != nil {
		address = "git::https://" + parts[1] + ".git//" + parts[2] + parts[3]
	} else if parts := scpAddress.FindStringSubmatch(address); parts != nil {
		address = "git::ssh://" + parts[1] + "/" + parts[2]
	}
	s := &source{module: tfmodule.RemoteModule{Address: "terraform.source", Source: address}}
	if path := strings.TrimPrefix(address, "file://"); !strings.Contains(path, "::") && !strings.Contains(path, "://") {
		path, _, _ = strings.Cut(path, "?")
		path, s.subdir, _ = strings.Cut(path, "//")
		s.local = resolve(dir, path)
		s.address = &url.URL{Scheme: "file", Path: filepath.ToSlash(s.local)}
		return s, nil
	}
	getter, rest, isForced := strings.Cut(address, "::")
	if !isForced {
		rest = address
	}
	var err error
	if s.address, err = url.Parse(rest); err != nil {
		return nil, err
	}
	if s.address.Path, s.subdir, _ = strings.Cut(s.address.Path, "//"); isForced {
		s.address.Scheme = getter + "::" + s.address.Scheme
	}
	if s.address.Scheme == "tfr" {
		s.module.Source = strings.TrimSuffix(strings.TrimPrefix(s.address.Host+s.address.Path, "/")+"//"+s.subdir, "//")
		s.module.Version = s.address.Query().Get("version")
	}
	if !filepath.IsLocal(cmp.Or(s.subdir, ".")) {
		return nil, errors.New("the subdirectory leaves the package")
	}
	return s, nil
}

// module fills in the module of a working directory, and returns its files.
func (u *Unit) module(l *tfmodule.Loader, s *source, w *tfmodule.WorkDir) ([]string, error) {
	if s.local != "" {
		w.Module = u.diskPath(filepath.Join(s.local, s.subdir))
		return listModule(l, s, w)
	}
	if paths, installed := u.installedFiles(s); installed {
		w.Package = u.diskPath(u.cachedCopy(s))
		w.Module = filepath.Join(w.Package, s.subdir)
		return paths, nil
	}
	at := tfmodule.Position(s.at).String()
	switch {
	case l.Options.Fetch == nil:
		return nil, hint.New(at+": the module that terraform.source names is not installed", "run terragrunt init in the unit, or add --fetch-modules (fetch_modules in the settings file)")
	case s.private: // The address could carry a secret off to any host.
		return nil, hint.New(at+": terraform.source is not fetched, since it may depend on a file outside the project", "run terragrunt init in the unit")
	}
	mountAt := filepath.Join(l.Options.RootDir(), tfmodule.CacheDirName, "source")
	fetched, err := l.Fetch(s.module, mountAt)
	if err != nil {
		return nil, hint.New(at+": terraform.source could not be fetched: "+err.Error(), "check the source and its version, and the token for its host")
	}
	l.FetchOnBehalfOf(&fetched)
	w.Package, w.Module = mountAt, filepath.Join(mountAt, fetched.Subdir)
	return listModule(l, s, w)
}

func listModule(l *tfmodule.Loader, s *source, w *tfmodule.WorkDir) ([]string, error) {
	paths, err := l.ListFiles(w.Module)
	if err != nil {
		return nil, fmt.Errorf("%s: terraform.source: %w", tfmodule.Position(s.at), err)
	}
	return paths, nil
}
