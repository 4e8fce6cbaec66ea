package tfconfig

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Node is a module call in the static tree, before count and for_each.
type Node struct {
	Parent   *Node
	Call     *tfmodule.Definition
	children map[string]*Node // by "module.NAME"
	// key names the call in the manifest of terraform init: "outer.inner".
	key string
	// path is the value of path.module.
	path string
	// Module is nil if its files are not at hand, and Missing then says why.
	Module  *tfmodule.Module
	Missing string
	// watched says whether the subtree has a resource with a schema.
	watched bool
	// waits has what each data source that was asked about waits for.
	waits map[*tfmodule.Definition][]dependency
	// origin is the fetched package that holds the module, if one does, and
	// mountedAt is that package's path.
	origin    *tfmodule.Package
	mountedAt string
	// host is the call whose package holds this one's source, if that lies in .terraform/modules.
	host *Node
	// Package is the source without its subdirectory and ref. It may hold a secret.
	Package string
}

const modulesDir = ".terraform/modules/"

// postponedCall has a source inside the package of another call, which may come later.
type postponedCall struct {
	*Node
	caller *ModuleInstance
}

// loadTree loads every module, in whatever order the calls need each other's packages.
func (e *Evaluator) loadTree(top *Node) error {
	if err := e.loadCalls(top, &ModuleInstance{evaluator: e, Node: top}); err != nil {
		return err
	}
	for len(e.postponed) > 0 { // Loading one may postpone more.
		n := e.postponed[0]
		e.postponed = e.postponed[1:]
		key, _, _ := strings.Cut(strings.TrimPrefix(n.path, modulesDir), "/")
		if n.host = e.remote[key]; n.host == nil {
			n.Missing = n.Call.Name + " lies in " + modulesDir + key + ", which no call installs"
			continue
		}
		if n.origin, n.mountedAt, n.Package = n.host.origin, n.host.mountedAt, n.host.Package; n.origin == nil && n.host.Module == nil {
			if _, err := e.Loader.Stat(e.Loader.Options.Resolve(n.path)); err != nil {
				n.Missing = n.Call.Name + " lies in a package that is not at hand: " + n.host.Missing
				continue
			}
		}
		if err := e.load(n.Node, n.caller); err != nil {
			return err
		}
	}
	return e.Err
}

// loadCalls loads the modules below n. A source may use variables and locals;
// sample is an instance of n for those, which nothing else shares.
func (e *Evaluator) loadCalls(n *Node, sample *ModuleInstance) error {
	if e.nodes = append(e.nodes, n); len(e.nodes)-1 > maxModuleCalls { // The root is no call.
		return tfmodule.ErrorAt(n.Call.Range, "more than %d module calls", maxModuleCalls)
	}
	for _, resource := range n.Module.Resources {
		n.watched = n.watched || schemaOf(resource) != nil
	}
	n.children = make(map[string]*Node, len(n.Module.Calls))
	for _, call := range n.Module.Calls {
		child := &Node{Parent: n, Call: call, key: strings.TrimPrefix(n.key+"."+call.Label, ".")}
		if n.children[call.Name] = child; call.Body.Attributes["source"] == nil {
			return tfmodule.ErrorAt(call.Range, "%s has no source", call.Name)
		}
		var problem string
		switch child.path, problem = e.locate(child, sample.Scope()); {
		case problem != "":
			child.Missing = call.Name + " " + problem
		case child.Package == "" && strings.HasPrefix(child.path, modulesDir) && !strings.HasPrefix(n.path, modulesDir):
			child.Missing = call.Name + " is not loaded yet"
			e.postponed = append(e.postponed, postponedCall{child, sample})
		default:
			if err := e.load(child, sample); err != nil {
				return err
			}
		}
	}
	return e.Err
}

// load fills in the module of a call and those below it, or why it is missing.
func (e *Evaluator) load(n *Node, caller *ModuleInstance) (err error) {
	if e.moduleDirs[n.path] == "" {
		e.moduleDirs[n.path] = e.Loader.Options.Resolve(n.path)
	}
	switch n.Module, err = e.Loader.LoadModule(e.moduleDirs[n.path]); {
	case errors.Is(err, tfmodule.ErrNoConfiguration) || errors.Is(err, fs.ErrNotExist):
		n.Missing = n.Call.Name + " has no configuration files in its directory"
		return nil
	case errors.Is(err, tfmodule.ErrOutside):
		n.Missing = n.Call.Name + " " + tfmodule.ErrOutside.Error()
		return nil
	case err != nil:
		return err
	}
	n.Missing = ""
	for ancestor := n.Parent; ancestor != nil; ancestor = ancestor.Parent {
		if ancestor.Module == n.Module {
			return tfmodule.ErrorAt(n.Call.Range, "%s calls itself, directly or through other modules", n.Call.Name)
		}
	}
	err = e.loadCalls(n, &ModuleInstance{evaluator: e, Node: n, caller: caller.Scope()})
	for ancestor := n.Parent; ancestor != nil && n.watched; ancestor = ancestor.Parent {
		ancestor.watched = true
	}
	return err
}

// AddressOf returns the address, without instance keys, of a block in the module.
func (n *Node) AddressOf(d *tfmodule.Definition) string {
	return append(n.pattern(), addrs.Step{Name: d.Name}).Block().String()
}

// descend follows an address through the module calls as far as it can, and returns
// the node that it reaches and the steps that are left.
func (n *Node) descend(address addrs.Address) (*Node, addrs.Address) {
	for n.Module != nil && n.children[address[0].Name] != nil {
		n, address = n.children[address[0].Name], address[1:]
	}
	return n, address
}
