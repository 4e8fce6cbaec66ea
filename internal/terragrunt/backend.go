package terragrunt

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/secret"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// ReadBackend is [tfmodule.ReadBackend] for a directory that may be a unit.
func ReadBackend(ctx context.Context, options tfmodule.Options, overrides []tfmodule.VarArg) (*tfmodule.Backend, error) {
	return tfmodule.ReadBackendWith(ctx, options, overrides, func(l *tfmodule.Loader, overrides []tfmodule.VarArg) (_ *tfmodule.Backend, err error) {
		if !IsUnit(l) {
			return l.Backend(overrides)
		}
		defer tfeval.Recover(options, &err)
		u := newUnit(tfeval.NewEvaluator(ctx, l), l)
		if err := u.open(); err != nil {
			return nil, err
		}
		b, err := u.backend(overrides)
		if err = cmp.Or(u.Err, err); err != nil {
			return nil, err
		}
		b.Hints, b.Selector = u.hints(b), u.selectorByFile(b)
		return b.Backend, nil
	})
}

// remoteState returns the strongest layer's block or attribute. It is never merged.
func remoteState(layers []*file) (_ tfeval.Value, at hcl.Range, found bool) {
	for _, f := range layers {
		if block := tfmodule.FirstBlock(f.body, "remote_state"); block != nil {
			return f.once("remote_state", block.TypeRange, func() tfeval.Value { return f.object(block) }), block.TypeRange, true
		}
		if a := f.body.Attributes["remote_state"]; a != nil {
			if v := f.once("remote_state", a.NameRange, attribute{f, a}.value); !v.IsNull() {
				return v, a.NameRange, true
			}
		}
	}
	return tfeval.Value{}, at, false
}

func backendType(remoteState tfeval.Value, at hcl.Range) (string, error) {
	kind, err := required(remoteState, "backend", at)
	if err == nil && !tfmodule.IsIdentifier(kind) {
		return "", tfmodule.ErrorAt(at, "the backend's type is not valid")
	}
	return kind, err
}

// backend is a unit's, with the marks of what chose its state.
type backend struct {
	*tfmodule.Backend
	marks tfeval.Marks
}

func (u *Unit) backend(overrides []tfmodule.VarArg) (*backend, error) {
	state, at, hasState := remoteState(u.main.layers)
	a, block, err := u.backendBlock(false)
	if block == nil && !hasState && err != nil && u.loader.Options.Fetch != nil {
		a, block, err = u.backendBlock(true)
	}
	// The state can be found, and stand in, though the module cannot be read.
	if block == nil && !hasState && err != nil {
		return nil, err
	}
	selected, marks, err := u.selectWorkspace(a.into)
	if err != nil {
		return nil, err
	}
	b := &backend{marks: marks}
	if b.Backend, err = a.into.BackendOf(block); err != nil {
		return nil, err
	}
	b.Terragrunt, b.OneWorkspace = true, selected
	by, isGenerated := a.generatedBy[b.Position.File]
	if isGenerated {
		b.Position = tfmodule.Position(by)
		b.setAll(u, block.Body, "")
		b.chosenAt(u, by)
	} else if !hasState || a.keptBackend {
		b.marks = b.marks.With(a.sourceMarks)
	}
	if hasState && !a.keptBackend {
		b.chosenAt(u, at)
		if err := b.configure(state, at); err != nil {
			return nil, err
		}
	}
	if err := b.initialize(u, a.into); err != nil {
		return nil, err
	}
	// What terraform init recorded may be older than the unit's files.
	if len(overrides) > 0 || !hasState && !isGenerated {
		if err := b.Complete(a.into, overrides); err != nil {
			return nil, err
		}
	}
	b.Private = u.ReadOutside
	a.placeLocalState(b)
	return b, nil
}

// chosenAt adds the marks of the include that brought in a block.
func (b *backend) chosenAt(u *Unit, block hcl.Range) {
	for _, f := range u.main.layers {
		if f.body.SrcRange.Filename == block.Filename {
			b.marks = b.marks.With(f.chosenBy)
		}
	}
}

func (u *Unit) backendBlock(fetch bool) (*assembly, *hclsyntax.Block, error) {
	l := u.loader.ForDir(u.diskPath(u.dir))
	if l.Options.Workspace = u.workspace; !fetch {
		l.Options.Fetch = nil
	}
	a, err := u.assemble(l)
	m, errModule := l.LoadModule(l.Options.RootDir())
	if errModule != nil {
		return a, nil, cmp.Or(err, errModule)
	}
	return a, m.Backend, err
}

func (b *backend) configure(state tfeval.Value, at hcl.Range) error {
	kind, err := backendType(state, at)
	if err != nil {
		return err
	}
	if kind != b.Type {
		clear(b.Settings)
	}
	b.Type, b.Position, b.Declared = kind, tfmodule.Position(at), true
	config, _ := get(state, "config")
	for _, name := range slices.Concat(tfmodule.PlaceSettings, tfmodule.CredentialSettings) {
		v, set := config, true
		for step := range strings.SplitSeq(name, ".") {
			if set {
				v, set = get(v, step)
			}
		}
		if set {
			b.set(name, v)
		}
	}
	return nil
}

func (b *backend) setAll(u *Unit, body *hclsyntax.Body, prefix string) {
	for name, a := range body.Attributes {
		b.set(prefix+name, u.Eval(a.Expr, tfeval.ConstantScope))
	}
	if workspaces := tfmodule.FirstBlock(body, "workspaces"); workspaces != nil && prefix == "" {
		b.setAll(u, workspaces.Body, "workspaces.")
	}
}

func (b *backend) set(name string, v tfeval.Value) {
	s, problem := textOf(v)
	isPlace := slices.Contains(tfmodule.PlaceSettings, name)
	// Without a credential that is not known, azdrift signs in as itself.
	if v.IsNull() || problem != "" && !isPlace {
		delete(b.Settings, name)
		return
	}
	if b.Settings[name] = (tfmodule.BackendSetting{Value: secret.New(s), Computed: problem != "", Reason: problem}); isPlace {
		b.marks = b.marks.With(v.Marks)
	}
}

// initialize applies each -backend-config that extra_arguments give init.
func (b *backend) initialize(u *Unit, l *tfmodule.Loader) error {
	for _, x := range u.extraArgumentsOf("init", "") {
		for _, f := range x.flags() {
			name, value, assigned := strings.Cut(f.text, "=")
			_, problem := textOf(f.history)
			f.history = f.history.Marked(x.chosenBy)
			switch {
			case f.name != "backend-config" && f.name != "":
			case x.unknown != nil:
				return notKnown(x.at, "whether init gets these arguments", x.unknown.Reason)
			case assigned && problem != "":
				b.set(name, f.history)
			case assigned:
				b.set(name, text(value).Marked(f.history.Marks))
			case problem != "":
				return notKnown(x.at, "an argument of init", problem)
			default:
				values, err := u.readVariables(u.inWorkDir(l, f.text))
				if err != nil || !values.IsMapping() {
					return cmp.Or(err, u.Err)
				}
				for name, v := range entries(values) {
					b.set(name, v.Marked(f.history.Marks))
				}
			}
		}
	}
	return nil
}

// placeLocalState makes a local backend's paths start at the unit. A relative one starts
// where Terraform runs, which the unit's files are copied to.
func (a *assembly) placeLocalState(b *backend) {
	for name, fallback := range map[string]string{"path": tfmodule.StateFileName, "workspace_dir": tfmodule.StateFileName + ".d"} {
		setting := b.Settings[name]
		if b.Type != "local" || setting.Computed {
			continue
		}
		path := cmp.Or(setting.Value.Reveal(), fallback)
		full := resolve(a.dir, path)
		if inCache := resolve(a.runDir, path); a.runDir != "" && a.exists(inCache) && (!a.exists(full) || !filepath.IsLocal(path)) {
			full = inCache
		}
		if v := relative(a.dir, full); v.IsKnown() {
			full = filepath.FromSlash(v.Exact.AsString())
		}
		b.Settings[name] = tfmodule.BackendSetting{Value: secret.New(full)}
	}
}
