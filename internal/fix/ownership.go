package fix

import (
	"os"
	"path/filepath"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// ownership says whose a file is.
type ownership int

const (
	// ownFile files lie in the root module's directory, or are its variable files.
	ownFile ownership = iota
	// sharedFile files belong to a local module outside that directory.
	sharedFile
	// fetchedFile files were downloaded, and will be again.
	fetchedFile
	// linkedFile files would be its own, but a symbolic link leads out of the directory.
	linkedFile
	// includedFile files are Terragrunt's, outside the unit's directory. Other units may read them.
	includedFile
	// generatedFile files are written by Terragrunt.
	generatedFile
)

// ownerOf goes by the file that an edit would change, past every link.
func ownerOf(l *tfmodule.Loader, file string) ownership {
	options, target := l.Options, l.Options.RealPath(file)
	root := options.RealPath(options.RootDir())
	switch {
	case l.IsFetched(file) || tfmodule.Within(options.RealPath(options.DataDir()), target):
		return fetchedFile
	case tfmodule.Within(root, target):
		return ownFile
	case tfmodule.Within(options.RootDir(), file) || options.HasVarFile(file) && isLinked(root, filepath.Join(options.Root, file)):
		return linkedFile
	case options.HasVarFile(file):
		return ownFile
	}
	return sharedFile
}

// isLinked says whether a file, or a directory on the way to it, is a symbolic
// link. One that leads to the root module as well does not count.
func isLinked(root, file string) bool {
	for path := filepath.Clean(file); path != filepath.Dir(path) && !tfmodule.Within(tfmodule.RealPath(path), root); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err != nil || info.Mode().Type() == os.ModeSymlink {
			return true
		}
	}
	return false
}

// whyNotOwn says why the file of a location is not this source's to edit, or returns "".
func (p *fixer) whyNotOwn(s *source, loc location) string {
	at, f := loc.position.String(), p.files.byName[loc.position.File]
	switch loc.owner {
	case fetchedFile:
		return "It is set in a fetched module, at " + at + ". Change it there, and call the new version."
	case generatedFile:
		return "It is set at " + at + ", which Terragrunt generates. Change what that is generated from."
	case sharedFile:
		return "It is set at " + at + ", in a module outside this directory that other root modules may call. " +
			"Make it a variable, and set that in the call."
	case linkedFile:
		return "It is set at " + at + ". Through a symbolic link that is " + f.path + ", which other root modules may read. " + ownValue
	}
	if info, err := os.Stat(f.path); err == nil && hardLinks(info) > 1 {
		return "It is set at " + at + ", in a file with other hard links, which other root modules may read. " + ownValue
	}
	if reason := p.whyNotForUnits(s, f); reason != "" {
		return "It is set at " + at + ", " + reason
	}
	if user := p.areaOf(s).userOf(f, s.dir); user != "" {
		return "It is set at " + at + ", in a file that " + user + " uses too, which was not checked. " + ownValue
	}
	return ""
}

const ownValue = "Set the value in a file that only this root module reads."
