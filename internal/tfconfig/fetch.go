package tfconfig

import (
	"context"
	"path"
	"path/filepath"
)

// RemoteModule is a call of a module that is not at hand.
type RemoteModule struct {
	// Address is the call's, without instance keys: "module.a.module.b".
	Address string
	// Source and Version are as written. The source may hold a secret.
	Source, Version string
	// Caller is the fetched package that makes the call, if one does.
	Caller *Package
}

// Package is a fetched repository or archive that holds a module.
type Package struct {
	// Dir is on this machine. Subdir is the module within it, with slashes.
	Dir, Subdir string
	// Local says that it came from this machine.
	Local bool
}

// Fetch gets a remote module. Its error is shown, so it must hold no secret.
type Fetch func(context.Context, RemoteModule) (Package, error)

// fetch places a module where terraform init would, and returns its directory.
func (e *evaluator) fetch(n *node, caller *scope) (dir, problem string) {
	// A source made of variables or files could carry them off to any host.
	source, isLiteral := literalText(n.call.body.Attributes["source"].Expr)
	if !isLiteral {
		return "", "is not fetched, since its source is not a plain string"
	}
	call := RemoteModule{Address: n.address(), Source: source, Caller: n.parent.origin}
	if wanted := n.call.body.Attributes["version"]; wanted != nil {
		switch v := e.eval(wanted.Expr, caller); {
		case v.isString() && !v.taint.sensitive:
			call.Version = v.exact.AsString()
		case !v.isNull():
			return "", "is not fetched, since its version is not known"
		}
	}
	fetched, err := e.options.Fetch(e.ctx, call)
	if err != nil {
		return "", "could not be fetched: " + err.Error()
	}
	n.origin, n.mountedAt = &fetched, path.Join(".terraform", "modules", n.key)
	e.disk.mounts[e.options.resolve(n.mountedAt)] = fetched.Dir
	return n.inPackage(path.Join(n.mountedAt, fetched.Subdir))
}

// inPackage refuses a directory outside the fetched package of n, as Terraform does.
func (n *node) inPackage(dir string) (_, problem string) {
	if rest, err := filepath.Rel(n.mountedAt, dir); n.origin != nil && (err != nil || !filepath.IsLocal(rest)) {
		return "", "has a source that " + errOutside.Error()
	}
	return dir, ""
}

func (n *node) address() string {
	if n.parent.parent == nil {
		return n.call.name
	}
	return n.parent.address() + "." + n.call.name
}
