package fix

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// looseDepth bounds a search outside a git work tree, which may start at a home
// directory or at the top of the disk.
const looseDepth = 4

// area is the directory tree around some root modules, beyond what the sources read.
// Every path in it is real, except for the last element of a link's.
type area struct {
	// links has the symbolic links by their target.
	links map[string][]string
	// loaders has, for each module, the directories of no source that may load it as root modules.
	loaders map[string][]loader
	// unreadList names the directories whose module calls are not known.
	unreadList string
}

type loader struct {
	dir      string
	hasState bool
}

// areaOf searches the git work tree, or at least the parent directory: a file does
// not know what links to it or calls it.
func (p *fixer) areaOf(s *source) *area {
	top, inGit := s.searchArea()
	if a := p.areas[top]; a != nil {
		return a
	}
	a := &area{links: map[string][]string{}, loaders: map[string][]loader{}}
	p.areas[top] = a
	var unread []string
	outlineOf := func(dir string) *tfmodule.Outline {
		outline, err := tfmodule.ReadOutline(p.ctx, tfmodule.Options{Dir: dir, Memo: &p.outlines})
		if err != nil {
			unread = append(unread, dir)
		}
		return outline
	}
	roots, modules := p.evaluated()
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(top, name)
		switch {
		case err != nil: // Nothing can be learnt of it.
		case entry.Type() == fs.ModeSymlink:
			target := tfmodule.RealPath(path)
			a.links[target] = append(a.links[target], path)
		case !entry.IsDir():
		case discover.IsSkipped(entry.Name()) && name != ".",
			!inGit && strings.Count(name, "/") >= looseDepth:
			return fs.SkipDir
		case !roots[path]:
			if outline := outlineOf(path); outline != nil {
				if l := (loader{path, outline.Backend || hasLocalState(path)}); l.hasState || !modules[path] {
					a.addLoader(l, path, outlineOf)
				}
			}
		}
		return p.ctx.Err()
	})
	a.unreadList = someOf(unread)
	return a
}

// addLoader notes a loader for a directory, and for each module that this calls.
func (a *area) addLoader(l loader, dir string, outlineOf func(string) *tfmodule.Outline) {
	known := a.loaders[dir]
	if len(known) > 0 && known[len(known)-1] == l {
		return
	}
	a.loaders[dir] = append(known, l)
	if outline := outlineOf(dir); outline != nil {
		for _, called := range outline.Calls {
			a.addLoader(l, called, outlineOf)
		}
	}
}

func (s *source) searchArea() (dir string, inGit bool) {
	if s.Options.Root != "" {
		return s.Options.RealPath("."), true
	}
	for dir = filepath.Dir(s.dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	return filepath.Dir(s.dir), false
}

// evaluated returns the directories in which a trial shows what an edit does.
func (p *fixer) evaluated() (roots, modules map[string]bool) {
	roots, modules = map[string]bool{}, map[string]bool{}
	for _, s := range p.sources {
		if s.config != nil {
			roots[s.dir] = true
		}
	}
	for name, f := range p.files.byName {
		if tfmodule.IsConfiguration(name) && slices.ContainsFunc(f.readers, func(s *source) bool { return s.config != nil }) {
			modules[tfmodule.RealPath(filepath.Dir(p.files.onDisk(name)))] = true
		}
	}
	return roots, modules
}

func hasLocalState(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, tfmodule.StateFileName))
	return err == nil || len(localWorkspaces(dir)) > 0
}

// loaderOf returns a root module other than root that loads a directory: the
// directory itself if it is one, or else the first. It returns "" if there is none.
func (a *area) loaderOf(dir, root string) (first string) {
	for _, l := range a.loaders[dir] {
		switch {
		case !l.hasState && tfmodule.Within(root, l.dir): // It is a module or an example.
		case l.dir == dir:
			return dir
		case first == "":
			first = l.dir
		}
	}
	return first
}

// userOf returns a root module or a link, of no source, that leads to a file of root.
func (a *area) userOf(f *file, root string) string {
	isCode := tfmodule.IsConfiguration(f.names[0])
	readerOf := func(path string) string {
		dir := filepath.Dir(path)
		if from := a.loaderOf(dir, root); isCode || from == dir {
			return from
		}
		return ""
	}
	ours := map[string]bool{}
	for _, name := range f.names {
		name = filepath.Join(f.root, name)
		ours[filepath.Join(tfmodule.RealPath(filepath.Dir(name)), filepath.Base(name))] = true
	}
	users := []string{readerOf(f.path)}
	for _, link := range a.links[f.path] {
		if ours[link] {
			link = readerOf(link)
		}
		users = append(users, link)
	}
	for dir := filepath.Dir(f.path); !isCode && !tfmodule.Within(dir, root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, link := range a.links[dir] {
			if a.loaderOf(filepath.Dir(link), root) != "" {
				users = append(users, link) // Its variable files are not known.
			}
		}
	}
	return slices.Max(users)
}
