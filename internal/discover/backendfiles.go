package discover

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

var surelyHCL = regexp.MustCompile(`\.(tfvars|hcl|tfbackend)$`)

// addBackendFiles adds an environment for each name among the files that complete the backend.
func (e *Environments) addBackendFiles(ctx context.Context, files []file) {
	if len(files) == 0 {
		return
	}
	recorded, err := tfmodule.ReadBackend(ctx, e.module.Options, nil)
	if err != nil || !recorded.Declared || addressSettings[recorded.Type] == nil {
		return
	}
	block, _ := recorded.With(nil, nil) // It reads no file.
	files = e.ownBackendFiles(e.withSettings(ctx, files, block), block)
	slices.SortStableFunc(files, func(a, b file) int { return len(a.label) - len(b.label) })
	covers := func(l label, f file) bool {
		return !slices.ContainsFunc(f.label, func(part string) bool { return !l.has(part) && (f.hasKey || !isShared[fold(part)]) })
	}
	for i, f := range files {
		if slices.ContainsFunc(files[:i], func(other file) bool { return fold(other.label.String()) == fold(f.label.String()) }) {
			continue
		}
		env, isLayer := Environment{Name: f.label.String(), label: f.label}, false
		for _, other := range files {
			if isLayer = isLayer || covers(other.label, f) && !covers(f.label, other); covers(f.label, other) {
				env.Backend = append(env.Backend, tfmodule.VarArg{File: other.path, Discovered: true})
				if other.hasKey {
					env.StateGuessed = !other.inside && !e.module.isNamedIn(other.name)
				}
			}
		}
		if backend, err := block.With(e.loader(ctx), env.Backend); !isLayer || err == nil && IsComplete(backend) {
			e.All = append(e.All, env)
		}
	}
}

// withSettings keeps the files that set what a backend needs, which are no var files then.
func (e *Environments) withSettings(ctx context.Context, files []file, block *tfmodule.Backend) (kept []file) {
	needed := addressSettings[block.Type]
	for _, f := range files {
		names, err := e.loader(ctx).NamesIn(f.path)
		isNeeded := func(name string) bool { return slices.Contains(needed, name) || name == "workspace_dir" }
		isDamaged := err != nil && surelyHCL.MatchString(f.name) && strings.Contains(fold(f.name), "backend")
		// Such words as path and address are in many a file that is no backend's.
		if isDamaged || slices.ContainsFunc(names, isNeeded) && (block.Type == "azurerm" || f.inside || hasWord(f.name, isBackendWord)) {
			f.hasKey = isDamaged || slices.Contains(names, needed[len(needed)-1])
			kept = append(kept, f)
			e.varFiles = slices.DeleteFunc(e.varFiles, func(other file) bool { return other.path == f.path })
		}
	}
	return kept
}

// ownBackendFiles drops the files outside the root module that seem to be another's.
func (e *Environments) ownBackendFiles(files []file, block *tfmodule.Backend) []file {
	m := &e.module
	files = slices.DeleteFunc(files, func(f file) bool {
		return !f.inside && slices.ContainsFunc(m.Roots, func(root string) bool {
			other := ownName(root)
			return !hasAll(wordsOf(m.Path), other) && hasAll(wordsOf(f.name), other) && (!m.isNamedIn(f.name) || hasAll(other, ownName(m.Path)))
		})
	})
	isOwn := func(f file) bool { return f.inside || m.isNamedIn(f.name) }
	hasKey := Key(block) != "" || slices.ContainsFunc(files, func(f file) bool { return isOwn(f) && f.hasKey })
	hasNames := slices.ContainsFunc(files, func(f file) bool { return isOwn(f) && len(f.label) > 0 })
	isDeclared := slices.ContainsFunc(e.All, func(env Environment) bool { return len(env.Backend) > 0 })
	own := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return !isOwn(f) })
	return slices.DeleteFunc(files, func(f file) bool {
		isLayer := len(f.label) == 0 || isShared[fold(f.label.String())] || slices.ContainsFunc(own, func(o file) bool { return o.label.has(f.label.String()) })
		return !isOwn(f) && (IsComplete(block) || isDeclared || f.hasKey && hasKey || hasNames && !isLayer)
	})
}

func (m *Module) isNamedIn(name string) bool {
	own := ownName(path.Clean(m.Path))
	return len(own) > 0 && hasAll(wordsOf(name), own)
}
