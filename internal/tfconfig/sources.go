package tfconfig

import (
	"path"
	"path/filepath"

	"github.com/hashicorp/go-version"

	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

func (e *Evaluator) locate(n *Node, caller *tfeval.Scope) (dir, problem string) {
	source := e.Eval(n.Call.Body.Attributes["source"].Expr, caller)
	if !source.IsString() {
		return "", "has a source that is not known"
	}
	address := source.Exact.AsString()
	if local, isLocal := tfmodule.LocalSource(address); isLocal {
		n.origin, n.mountedAt = n.Parent.origin, n.Parent.mountedAt
		return n.inPackage(path.Join(n.Parent.path, local))
	}
	n.Package, e.remote[n.key] = tfmodule.PackageOf(address), n
	// What was installed below a module that is now fetched is of another version.
	if n.Parent.origin == nil {
		if dir, problem = e.findInstalled(n, address, caller); problem == "" || e.Loader.Options.Fetch == nil {
			return dir, problem
		}
	}
	return e.fetch(n, caller)
}

func (e *Evaluator) findInstalled(n *Node, source string, caller *tfeval.Scope) (dir, problem string) {
	dir, installed, problem := e.Loader.FindInstalled(n.key, source)
	if wanted := n.Call.Body.Attributes["version"]; problem == "" && wanted != nil && !satisfies(installed, e.Eval(wanted.Expr, caller)) {
		return "", "is installed in a version that the call does not allow"
	}
	return dir, problem
}

func satisfies(installed string, constraint tfeval.Value) bool {
	if !constraint.IsString() {
		return constraint.IsNull()
	}
	allowed, err := version.NewConstraint(constraint.Exact.AsString())
	if err != nil {
		return false
	}
	parsed, err := version.NewVersion(installed)
	return err == nil && allowed.Check(parsed)
}

// fetch places a module where terraform init would, and returns its directory.
func (e *Evaluator) fetch(n *Node, caller *tfeval.Scope) (dir, problem string) {
	// A source made of variables or files could carry them off to any host.
	source, isLiteral := tfmodule.LiteralText(n.Call.Body.Attributes["source"].Expr)
	if !isLiteral {
		return "", "is not fetched, since its source is not a plain string"
	}
	call := tfmodule.RemoteModule{Address: n.Parent.AddressOf(n.Call), Source: source, Caller: n.Parent.origin}
	if wanted := n.Call.Body.Attributes["version"]; wanted != nil {
		switch v := e.Eval(wanted.Expr, caller); {
		case v.IsString() && !v.Marks.Sensitive:
			call.Version = v.Exact.AsString()
		case !v.IsNull():
			return "", "is not fetched, since its version is not known"
		}
	}
	mountAt := path.Join(".terraform", "modules", n.key)
	fetched, err := e.Loader.Fetch(call, e.Loader.Options.Resolve(mountAt))
	if err != nil {
		return "", "could not be fetched: " + err.Error()
	}
	n.origin, n.mountedAt = &fetched, mountAt
	return n.inPackage(path.Join(n.mountedAt, fetched.Subdir))
}

// inPackage refuses a directory outside the fetched package of n, as Terraform does.
func (n *Node) inPackage(dir string) (_, problem string) {
	if rest, err := filepath.Rel(n.mountedAt, dir); n.origin != nil && (err != nil || !filepath.IsLocal(rest)) {
		return "", "has a source that " + tfmodule.ErrOutside.Error()
	}
	return dir, ""
}
