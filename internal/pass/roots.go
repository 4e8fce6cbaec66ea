package pass

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/state"
)

// rootsOf fetches a source's configuration, and returns a target with no state
// yet for each of its root modules. Those of a glob are named SOURCE/path.
func (s *Scanner) rootsOf(ctx context.Context, f *fetching, source settings.Source) []target {
	whole := target{Source: source, code: s.fetchCode(ctx, f, &source)}
	if whole.code.err != nil && (source.Pattern != "" || source.FollowsBackend()) {
		whole.err = whole.code.err
	}
	if source.Pattern == "" || whole.err != nil {
		return []target{whole}
	}
	search := discover.Search{Checkout: whole.code.tree.Dir, Base: source.TFDir, Pattern: source.Pattern, Memo: s.Cache.discovery()}
	roots, err := discover.Roots(ctx, search)
	if err != nil {
		whole.err = fmt.Errorf("%s: %w", filepath.Join(source.TFDir, source.Pattern), err)
		return []target{whole}
	}
	var targets []target
	for _, root := range roots {
		t := whole
		t.parent, t.TFDir, t.err, t.optional = source.Name, root.Dir, root.Err, !root.Matters
		if t.Name = source.Name + "/" + root.Name; root.Name == "." || source.Recursive {
			t.Name = path.Join(source.Name, root.Name)
		}
		if t.excluded = exclusion(&source, root.Name, t.Name); root.CalledBy != "" {
			t.skip("it has a backend, but " + root.CalledBy + " calls it as a module")
		}
		if t.isWanted() || strings.HasPrefix(source.Only, t.Name+"/") {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		whole.err = fmt.Errorf("it has no root module named %q", source.Only)
		return []target{whole}
	}
	return targets
}

func (t *target) isWanted() bool { return t.Only == "" || strings.HasPrefix(t.Name+"/", t.Only+"/") }

// isSettled reports whether there is no state to look for.
func (t *target) isSettled() bool { return t.err != nil || t.excluded != "" || t.entry.Skip != "" }

func (t *target) skip(reason string) {
	t.entry = state.Entry{Name: t.Name, Where: t.Name, Skip: reason}
}

// follow finds a root module's states by its backend.
func (s *Scanner) follow(ctx context.Context, root target) []target {
	everyWorkspace := root.parent != "" && root.Workspace == ""
	places, err := s.places(ctx, &root, everyWorkspace)
	var targets []target
	for _, place := range places {
		targets = append(targets, s.statesAt(ctx, root, place)...)
	}
	switch {
	case len(targets) > 0:
		return targets
	case err == nil && root.Only != "":
		root.err = fmt.Errorf("it has no state named %q", root.Only)
	case err == nil:
		root.err = errors.New("its backend holds no state for it")
	case root.optional && errors.Is(err, discover.ErrNoState):
		root.skip(err.Error() + ", and declares no watched resource")
	case errors.Is(err, discover.ErrNoState):
		root.err = advised{err, "give it a [[source]] with its state; or, if it is never applied, add it to the source's exclude"}
	default:
		root.err = err
	}
	return []target{root}
}

func (s *Scanner) places(ctx context.Context, root *target, everyWorkspace bool) ([]discover.Place, error) {
	var overrides []tfconfig.VarArg
	for _, item := range root.BackendConfig {
		if settings.IsAssignment(item) {
			overrides = append(overrides, tfconfig.VarArg{Assignment: item})
		} else {
			overrides = append(overrides, tfconfig.VarArg{File: item})
		}
	}
	options := s.configOptions(root)
	options.Memo = s.Cache.discovery()
	backend, err := tfconfig.ReadBackend(ctx, options, overrides)
	if err != nil {
		return nil, err
	}
	return discover.Locate(backend, discover.Setting{
		Dir: filepath.Clean(root.TFDir), Checkout: root.code.tree.Dir, Cloud: s.Settings.Azure.Cloud, Environ: s.Environ,
		TrustedHosts: root.TrustHosts, EveryWorkspace: everyWorkspace,
	})
}

func (s *Scanner) statesAt(ctx context.Context, root target, place discover.Place) []target {
	location := state.Location{Address: place.Address.Reveal(), Timeout: time.Duration(root.StateTimeout)}
	entries, err := state.List(ctx, location, s.stateOptions(place.Environ(s.Environ)))
	if root.advice = place.Withheld; err != nil {
		root.err = root.code.withoutCache(err)
		return []target{root}
	}
	var targets []target
	for _, entry := range entries {
		t, own := root, entry.Name == ""
		if t.entry, t.Workspace = entry, place.Workspace; place.WorkspaceOf != nil {
			t.Workspace, own = place.WorkspaceOf(entry.Name)
		}
		switch isDefault := t.Workspace == "default"; {
		case place.OneOfMany && !isDefault:
			t.Name += "/env:" + t.Workspace
		case !place.OneOfMany && isDefault: // Printed commands need not select it.
			t.Workspace = root.Workspace
		}
		if inside, found := strings.CutPrefix(entry.Where, root.code.tree.Dir); found && root.Repo != "" {
			t.entry.Where = locator.Redact(root.Repo) + "/" + filepath.ToSlash(inside)
		}
		if t.excluded = exclusion(&t.Source, t.Name, t.entry.Where); own && t.isWanted() {
			targets = append(targets, t)
		}
	}
	return targets
}

// advised is an error with a hint that outranks its own.
type advised struct {
	error
	hint string
}

func (a advised) Hint() string  { return a.hint }
func (a advised) Unwrap() error { return a.error }

// withAdvice adds what the target knows about why reading its state may fail.
func (t *target) withAdvice(err error) error {
	if t.advice == "" {
		return err
	}
	return advised{err, t.advice}
}
