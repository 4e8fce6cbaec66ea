package sources

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// rootBackend is one way to complete a root module's backend, and the environments that do so.
type rootBackend struct {
	root         *Unit
	found        *discover.Environments
	environments []discover.Environment
	backend      *tfmodule.Backend
	err          error
	// own marks the backend that the root module has without any environment.
	own bool
}

// backendID is the same where two sources reach one backend of one root module.
type backendID struct{ checkout, dir, backend string }

func (b *rootBackend) id() backendID {
	id := backendID{checkout: b.root.checkout, dir: b.root.TFDir}
	if b.backend != nil {
		id.backend = discover.Identity(b.backend)
	}
	return id
}

func (b *rootBackend) target() discover.Target {
	return discover.TargetOf(b.backend, b.root.resolver.settingOf(b.root))
}

// backendsOf returns each distinct backend of a root module, its own first.
func backendsOf(ctx context.Context, root *Unit, found *discover.Environments) (backends []*rootBackend) {
	options, given := root.module().Options, root.backendArgs("")
	own := &rootBackend{root: root, found: found, own: true}
	if own.backend, own.err = terragrunt.ReadBackend(ctx, options, given); found.Unit {
		return own.withEnv(ctx, given)
	} else if own.err != nil {
		return []*rootBackend{own}
	}
	block, _ := own.backend.With(nil, nil) // It reads no file.
	byPlaceholder := slices.ContainsFunc(root.BackendConfig, settings.HasEnv)
	// Once the user names the state, an environment can only say whose it is.
	isNamed := !byPlaceholder && len(given) > 0 && discover.Key(own.backend) != discover.Key(block)
	if !byPlaceholder {
		backends = []*rootBackend{own}
	}
	for _, env := range found.All {
		if len(env.Backend) == 0 {
			continue
		}
		if !byPlaceholder && !isNamed {
			env.Backend = slices.Concat(env.Backend, given)
		}
		b := &rootBackend{root: root, found: found}
		b.backend, b.err = block.With(tfmodule.NewLoader(ctx, options), env.Backend)
		isGiven := func(arg tfmodule.VarArg) bool {
			return arg.File != "" && slices.ContainsFunc(given, func(g tfmodule.VarArg) bool { return filepath.Clean(g.File) == arg.File })
		}
		at := slices.IndexFunc(backends, func(other *rootBackend) bool { return b.err == nil && other.id() == b.id() })
		switch {
		case at >= 0:
			b = backends[at]
		case isNamed && isGiven(env.Backend[len(env.Backend)-1]):
			b = own
		case !isNamed:
			backends = append(backends, b)
		}
		b.environments = append(b.environments, env)
	}
	return backends
}

// withEnv is [backendsOf] for a Terragrunt unit, whose files are read again for each environment.
func (b *rootBackend) withEnv(ctx context.Context, given []tfmodule.VarArg) []*rootBackend {
	backends := []*rootBackend{b}
	for _, env := range b.found.All {
		if !env.ChoosesBackend() {
			continue
		}
		u, other := *b.root, &rootBackend{root: b.root, found: b.found}
		if u.Environment = env; !slices.ContainsFunc(u.BackendConfig, settings.HasEnv) && !u.inEnv() {
			env.Backend = slices.Concat(env.Backend, given)
		}
		other.backend, other.err = terragrunt.ReadBackend(ctx, u.module().Options, env.Backend)
		at := slices.IndexFunc(backends, func(known *rootBackend) bool { return other.err == nil && known.err == nil && known.id() == other.id() })
		if at < 0 {
			at, backends = len(backends), append(backends, other)
		} else if b.root.hasMany() {
			backends[at].backend = other.backend // It has no hint of other states, which are read too.
		}
		backends[at].environments = append(backends[at].environments, env)
	}
	if len(backends) > 1 && len(b.environments) == 0 && (b.err != nil || b.root.PerEnvironment()) {
		return backends[1:]
	}
	return backends
}
