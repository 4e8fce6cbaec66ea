package discover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

const maxDirectories = 200_000

// IsSkipped reports whether a directory of this name holds copies or tools' files, and never a root module.
func IsSkipped(name string) bool {
	return slices.Contains([]string{".terraform", tfmodule.CacheDirName, ".git", "node_modules", "terraform.tfstate.d"}, name)
}

// walk returns the directories with configuration. It lists them all before it
// reads any, so that too many are refused early.
func walk(ctx context.Context, search Search) (found []directory, err error) {
	all, err := listDirectories(ctx, search)
	if err != nil {
		return nil, err
	}
	for _, d := range all {
		if d.outline, d.Err = terragrunt.ReadOutline(ctx, tfmodule.Options{Root: search.Checkout, Dir: d.Dir, Env: search.Env, Memo: search.Memo}); d.outline != nil {
			d.Unit = d.outline.Unit
			found = append(found, d)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func listDirectories(ctx context.Context, search Search) ([]directory, error) {
	// A checkout has no link that leads out, so only the path itself could.
	if search.Checkout != "" && !filepath.IsLocal(search.Base) {
		return nil, errors.New("it leads outside the repository")
	}
	var found []directory
	tree := os.DirFS(filepath.Join(search.Checkout, search.Base))
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return errors.Unwrap(err)
		case err != nil || !entry.IsDir() && !isLinkToDirectory(tree, name, entry):
			return nil //nolint:nilerr // Reading the directory's outline will record it.
		case name != "." && IsSkipped(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if len(found) == maxDirectories {
			return fmt.Errorf("it has more than the limit of %d directories", maxDirectories)
		}
		found = append(found, directory{Root: Root{Dir: filepath.Join(search.Base, name), Name: name}, isLink: !entry.IsDir()})
		return ctx.Err()
	})
	return found, err
}

func isLinkToDirectory(tree fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return false
	}
	info, err := fs.Stat(tree, name)
	return err == nil && info.IsDir()
}
