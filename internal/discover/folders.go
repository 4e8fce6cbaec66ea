package discover

import (
	"context"
	"io/fs"
	"path"
	"regexp"

	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// How far from a root module its var files and backend files are looked for.
const (
	maxLevelsUp   = 3
	maxLevelsDown = 3
	maxFolders    = 20_000
)

// Finder finds the environments of root modules. It keeps what they have in common,
// so it serves one pass. It is safe for concurrent use.
type Finder struct {
	folders   parallel.OnceMap[checkoutPath, folder]
	toolFiles parallel.OnceMap[checkoutPath, toolFile]
}

// checkoutPath is a path in a checkout or, if that is "", on this machine.
type checkoutPath struct{ checkout, path string }

// folder is a directory, with those below it that have no configuration.
type folder struct {
	// files may hold variables or backend settings. They are relative, with slashes.
	files []string
	// configured is about the directory itself.
	configured bool
}

var (
	automaticName   = regexp.MustCompile(`^(terraform|[^/]*\.auto)\.tfvars(\.json)?$`)
	backendFileName = regexp.MustCompile(`\.(hcl|conf|config|cfg|tfbackend|backend)$|^backend[._-]`)
)

func (f *Finder) folder(ctx context.Context, checkout, dir string) folder {
	return f.folders.Get(checkoutPath{checkout, dir}, func() (top folder) {
		tree, visited := tfmodule.NewLoader(ctx, tfmodule.Options{Root: checkout}).Sub(dir), 0
		var list func(dir string, depth int) (files []string, configured bool)
		list = func(dir string, depth int) (files []string, configured bool) {
			entries, _ := fs.ReadDir(tree, dir) // What cannot be read pairs nothing.
			for _, entry := range entries {
				configured = configured || tfmodule.IsConfiguration(entry.Name()) || terragrunt.IsUnitFile(entry.Name())
			}
			if depth == 0 {
				top.configured, configured = configured, false
			}
			for _, entry := range entries {
				name, isHidden := path.Join(dir, entry.Name()), entry.Name()[0] == '.' && len(significantWords(entry.Name())) > 0
				switch {
				case configured:
					return nil, true
				case isHidden || IsSkipped(entry.Name()) || hasWord(entry.Name(), isExample):
				case !entry.IsDir() && !isLinkToDirectory(tree, name, entry):
					if tfmodule.IsVarFile(name) || backendFileName.MatchString(entry.Name()) {
						files = append(files, name)
					}
				case depth < maxLevelsDown && visited < maxFolders && ctx.Err() == nil:
					visited++
					below, other := list(name, depth+1)
					files, configured = append(files, below...), other && depth > 0
				}
			}
			if configured {
				return nil, true
			}
			return files, false
		}
		top.files, _ = list(".", 0)
		return top
	})
}
