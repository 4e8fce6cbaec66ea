package tfmodule

import (
	"path/filepath"
	"slices"
	"strings"
)

// projectDir is the git work tree around the root module, or else the module.
func (l *Loader) projectDir() string {
	if l.project != "" {
		return l.project
	}
	l.project = l.realPath(l.Options.RootDir())
	for dir := l.project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if l.exists(filepath.Join(dir, ".git")) {
			l.project, l.inGit = dir, true
			break
		}
	}
	return l.project
}

// Admit counts a directory as part of the project, unless git or a checkout says what that is.
func (l *Loader) Admit(dir string) {
	if l.root != "" {
		return
	}
	if l.projectDir(); !l.inGit && !slices.Contains(l.admitted, l.realPath(dir)) {
		l.admitted = append(l.admitted, l.realPath(dir))
	}
}

// LeavesProject reports whether a path leads outside the checkout, the fetched
// package or else the project. A fetched module may not read this machine's
// files at all, so allowed is false if it is the reader.
func (l *Loader) LeavesProject(path, reader string) (outside, allowed bool) {
	if l.Options.IsGenerated(path) { // Its text may be known only in part.
		return false, false
	}
	if confinement, rest := l.confinement(path); confinement != "" {
		return !filepath.IsLocal(rest), true
	}
	relative, err := filepath.Rel(l.projectDir(), l.realPath(path))
	outside = err != nil || !filepath.IsLocal(relative) || strings.HasPrefix(filepath.ToSlash(relative), ".git/")
	outside = outside && !slices.ContainsFunc(l.admitted, func(dir string) bool { return Within(dir, l.realPath(path)) })
	return outside, !outside || !l.isMounted(reader)
}
