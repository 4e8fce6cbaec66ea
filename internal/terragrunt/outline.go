package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// ReadOutline is [tfmodule.ReadOutline] for a directory that may be a unit or a stack. For a
// terragrunt.hcl with nothing to apply, the error is [ErrEmpty].
func ReadOutline(ctx context.Context, options tfmodule.Options) (*tfmodule.Outline, error) {
	return tfmodule.ReadOutlineWith(ctx, options, func(l *tfmodule.Loader) (outline *tfmodule.Outline, err error) {
		if outline, err = l.Outline(); !IsUnit(l) {
			return outline, err
		}
		// An error in the unit's Terraform files shows once they are evaluated, if they count.
		hasFiles := outline != nil
		if !hasFiles {
			id, _ := l.Identity(options.RootDir()) // It was listed a moment ago.
			outline = &tfmodule.Outline{ID: id}
		}
		outline.Unit, outline.Uses = true, map[string]tfmodule.Use{}
		defer tfeval.Recover(options, &err)
		u := newUnit(tfeval.NewEvaluator(ctx, l), l)
		if outline.Stack = u.exists(filepath.Join(u.dir, StackFile)) && !u.exists(u.configPath(u.dir)); outline.Stack {
			err = u.outlineStack(outline)
		} else {
			if u.exists(filepath.Join(u.dir, StackFile)) {
				outline.StackErr = u.outlineStack(outline)
			}
			err = u.outline(outline, hasFiles)
		}
		return outline, cmp.Or(u.Err, err)
	})
}

// outline leaves to later steps the errors that let a state stand in.
func (u *Unit) outline(outline *tfmodule.Outline, hasFiles bool) error {
	if err := u.open(); err != nil {
		return err
	}
	u.main.own.export(nil, "locals")
	u.main.inputs(u.main.layers)
	for path := range u.configs {
		if path == u.configPath(filepath.Dir(path)) && path != u.path {
			u.addUse(outline, filepath.Dir(path), tfmodule.Read)
		}
	}
	for _, f := range u.main.includes {
		if dir := filepath.Dir(f.path); f.path == u.configPath(dir) {
			u.addUse(outline, dir, tfmodule.Included)
		} else {
			u.addUse(outline, dir, tfmodule.Read)
		}
	}
	s, err := u.source()
	switch {
	case s == nil && err == nil && !hasFiles:
		if _, err := u.assemble(u.loader); errors.Is(err, ErrEmpty) {
			return err
		}
	case s == nil:
	case s.local != "":
		u.addCall(outline, filepath.Join(s.local, s.subdir))
	default:
		// A repository often names its own modules by its address.
		if top, found := u.repository(u.dir); found && s.subdir != "" {
			u.addCall(outline, filepath.Join(top, s.subdir))
		}
		outline.Remote = true
	}
	return nil
}

func (u *Unit) addCall(outline *tfmodule.Outline, dir string) {
	if id, err := u.loader.Identity(u.diskPath(dir)); err == nil {
		outline.Calls = append(outline.Calls, id)
	}
}

func (u *Unit) addUse(outline *tfmodule.Outline, dir string, use tfmodule.Use) {
	if id, err := u.loader.Identity(u.diskPath(dir)); err == nil && dir != "" && dir != u.dir {
		outline.Uses[id] = max(outline.Uses[id], use)
	}
}
