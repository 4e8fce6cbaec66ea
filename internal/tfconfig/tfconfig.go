// Package tfconfig works out what a Terraform configuration says about the resources
// that hold data and all that they depend on, without Terraform, its providers or the
// network. It expands blocks to instances, resolves references between them, and
// applies moved blocks.
//
// Every answer is either the one Terraform would give or an unknown with a
// reason. Reasons and errors name places and identifiers, never values.
package tfconfig

import (
	"context"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// The limits on a configuration that docs/limits.md states.
const (
	maxModuleCalls = 10_000
	maxMoves       = 10_000
	maxInstances   = 250_000

	workPerInstance = 1000 // of the state
	// WorkPerNew is the work allowed for an instance that is not in the state.
	WorkPerNew = 100
)

// State is what an evaluation uses of a state.
type State struct {
	Instances []compare.Instance
	// Modules lists the module instances that hold anything, of whatever type. They block a move.
	Modules []string
	// Prior answers [Evaluator.Keep]. With nil, what only state knows stays unknown.
	Prior prior.Objects
	// Answers has those of [Evaluator.Lookups] that were fetched. With nil, none will be.
	Answers map[LookupKey]Answer
}

// Evaluator is a loaded configuration, and what has been worked out of it so far.
type Evaluator struct {
	*tfeval.Evaluator
	Loader *tfmodule.Loader
	Root   *ModuleInstance
	// Unit is nil unless Terragrunt runs the configuration.
	Unit *terragrunt.Unit

	dir       string
	workspace string
	lock      tfmodule.LockFile
	inputs    map[string]tfeval.Value
	// assignments are those behind inputs.
	assignments map[string]tfmodule.Assignment
	// remote has the calls of remote modules, by their key.
	remote    map[string]*Node
	postponed []postponedCall
	nodes     []*Node // the root first
	// moduleDirs has where each path.module leads. Finding that out follows every link on the way.
	moduleDirs map[string]string
	// guesses and unsetInputs are as in [compare.Config].
	guesses, unsetInputs []string
	instances            int
	byModule             map[compare.Reference]moduleReferences
	ancestors            map[visit][]dependency

	// objects has the state's instances by the addresses that moved blocks give them.
	objects  map[string]*object
	hasPrior bool
	// modulesInState and orphanBlocks are worked out from objects when first needed.
	modulesInState map[string]bool
	orphanBlocks   []string

	// imports are the instances of the import blocks, and imported has them by a known target.
	imports  []importInstance
	imported map[string]importInstance

	soleSubscription string
	lookups          map[LookupKey]Lookup
	answers          map[LookupKey]Answer
	// outputs has each upstream state's, decoded.
	outputs map[LookupKey]map[string]tfeval.Value
}

// Load reads the root module, its inputs and the modules that it calls. It allows
// the work that a state of so many instances may take.
func Load(ctx context.Context, options tfmodule.Options, instances int) (*Evaluator, error) {
	l := tfmodule.NewLoader(ctx, options)
	e := &Evaluator{
		Evaluator: tfeval.NewEvaluator(ctx, l), Loader: l, dir: options.RootDir(),
		byModule: map[compare.Reference]moduleReferences{}, ancestors: map[visit][]dependency{},
	}
	e.Allow(workPerInstance * instances)
	var err error
	if e.Unit, err = terragrunt.Load(e.Evaluator, l); err != nil {
		return nil, err
	}
	root, err := l.LoadModule(e.dir)
	if err != nil {
		return nil, err
	}
	if e.workspace, err = l.Workspace(root); err != nil {
		return nil, err
	}
	if e.lock, err = l.ReadLockFile(); err != nil {
		return nil, err
	}
	if err := e.readInputs(root); err != nil {
		return nil, err
	}
	e.remote, e.moduleDirs = map[string]*Node{}, map[string]string{}
	top := &Node{Module: root, path: "."}
	e.Root = &ModuleInstance{evaluator: e, Node: top}
	return e, e.loadTree(top)
}
