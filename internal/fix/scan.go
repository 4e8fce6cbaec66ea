package fix

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// FromScan works out the edits for the resources with these addresses or ids, or
// for all. configured are the sources in the settings file: no edit may change one that
// was not scanned. The errors say what could not be checked.
func FromScan(ctx context.Context, scanner pass.Scanner, names []string, configured []settings.Source) (result *Result, errs []report.Error, err error) {
	// Resource Graph lags, and could miss a conversion that has just begun.
	withoutGraph := *scanner.Settings
	withoutGraph.Azure.Inventory, scanner.Settings = "", &withoutGraph
	var mutex sync.Mutex
	readings := map[string]pass.Reading{}
	visitor := pass.Visitor{ReadByID: mayBeEdited, Visit: func(r pass.Reading) {
		mutex.Lock()
		defer mutex.Unlock()
		if r.Input.Config != nil && !r.Result.Mismatch {
			readings[r.Unit.Name] = r
		}
	}}
	visitor.Done = func(scan *pass.Scan) {
		var editable []Source
		editable, errs = editableIn(scan, readings)
		resolver := sources.Open(sources.Options{Settings: scanner.Settings, Azure: scanner.Azure, Stdin: scanner.Stdin, Environ: scanner.Environ})
		defer resolver.Close()
		units := configuredUnits(ctx, resolver, configured, scan.Units())
		result, err = Make(ctx, append(editable, unscanned(units, editable, scan.Units())...), names)
	}
	scanner.Inspect(ctx, visitor)
	return result, errs, err
}

func editableIn(scan *pass.Scan, readings map[string]pass.Reading) (editable []Source, errs []report.Error) {
	errs, scanned := scan.Errors(), scan.Units()
	for _, u := range scanned {
		switch {
		case u.Read && u.TFDir == "":
			errs = append(errs, report.Error{Source: u.Name, Message: "there is no configuration to edit", Hint: "give its directory, or tf_dir"})
		case u.Skipped || u.TFDir == "":
		case u.Pattern == "" || u.Parent != "":
			r := readings[u.Name]
			editable = append(editable, Source{Name: u.Name, Options: optionsOf(u.Unit), Commit: u.Commit, Input: r.Input, State: r.State, Partial: u.Partial})
		}
	}
	return editable, errs
}

// optionsOf fetches modules as the scan did, which has reported any failure.
func optionsOf(u *sources.Unit) tfmodule.Options {
	options := u.ConfigOptions()
	options.Fetch = u.ModuleFetcher(func(string, error) {})
	return options
}

// mayBeEdited returns every resource that fix could edit for: those with a finding,
// and then those whose ignore_changes it could shorten.
func mayBeEdited(input *compare.Source) []map[string]bool {
	if input.Config == nil {
		return nil
	}
	found, ignoring := map[string]bool{}, map[string]bool{}
	for _, x := range compare.Explain(*input, func(string, string) bool { return true }) {
		key := compare.Key(x.Resource.ID)
		if x.Finding != nil {
			found[key] = true
		} else if slices.ContainsFunc(x.Attributes, func(a compare.Attribute) bool { return a.Ignored && x.Form(a).Stopgap }) {
			ignoring[key] = true
		}
	}
	return []map[string]bool{found, ignoring}
}

// configuredUnits resolves the sources that are local, or in a repository that was scanned.
// One is listed, to learn its workspaces, only if it shares a directory with a scanned source.
func configuredUnits(ctx context.Context, resolver *sources.Resolver, configured []settings.Source, scanned []pass.Inspected) []sources.Unit {
	type pair struct{ repo, name string }
	refs, dirs := map[pair]bool{}, map[pair]bool{}
	for _, u := range scanned {
		refs[pair{u.Repo, u.Ref}] = true
		if u.TFDir != "" {
			dirs[pair{u.Repo, tfmodule.RealPath(u.TFDir)}] = true
		}
	}
	local := slices.DeleteFunc(slices.Clone(configured), func(s settings.Source) bool { return s.TFDir == "" || s.Repo != "" && !refs[pair{s.Repo, s.Ref}] })
	var units []sources.Unit
	for _, root := range resolver.Roots(ctx, local) {
		if dirs[pair{root.Repo, tfmodule.RealPath(root.TFDir)}] {
			units = append(units, resolver.States(ctx, root)...)
		} else {
			units = append(units, root)
		}
	}
	return units
}

// unscanned returns the configured units that the scan did not cover.
func unscanned(configured []sources.Unit, editable []Source, scanned []pass.Inspected) []Source {
	skipped, scannedStates := map[string]bool{}, map[string]bool{}
	for _, s := range scanned {
		if s.Skipped {
			skipped[s.Name] = true
		} else {
			scannedStates[tfmodule.RealPath(s.Entry.Where)] = true
		}
	}
	editableAt, configuredAt := map[string][]Source{}, map[string][]sources.Unit{}
	for _, s := range editable {
		dir := tfmodule.RealPath(s.Options.Dir)
		editableAt[dir] = append(editableAt[dir], s)
	}
	for _, u := range configured {
		dir := tfmodule.RealPath(u.ConfigOptions().Dir)
		configuredAt[dir] = append(configuredAt[dir], u)
	}
	var others []Source
	for _, u := range configured {
		options := optionsOf(&u)
		dir := tfmodule.RealPath(options.Dir)
		// Inputs that serve several states do not say which of them was checked.
		isTwin := func(other sources.Unit) bool {
			return sameInputs(other.ConfigOptions(), options) && !samePath(other.Entry.Where, u.Entry.Where)
		}
		identified := func() bool {
			return scannedStates[tfmodule.RealPath(u.Entry.Where)] || !slices.ContainsFunc(configuredAt[dir], isTwin)
		}
		isChecked := func(source Source) bool {
			return source.Name == u.Name || sameInputs(source.Options, options) && identified()
		}
		if !skipped[u.Name] && !slices.ContainsFunc(editableAt[dir], isChecked) {
			others = append(others, Source{Name: u.Name, Options: options})
		}
	}
	return others
}

func samePath(a, b string) bool { return a == b || tfmodule.RealPath(a) == tfmodule.RealPath(b) }

// sameInputs compares the options for one directory.
func sameInputs(a, b tfmodule.Options) bool {
	sameVar := func(a, b tfmodule.VarArg) bool { return a.Assignment == b.Assignment && samePath(a.File, b.File) }
	return a.Root == b.Root && a.Workspace == b.Workspace && maps.Equal(a.Env, b.Env) && slices.EqualFunc(a.Vars, b.Vars, sameVar)
}
