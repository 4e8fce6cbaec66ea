package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Declare says what the configuration declares for each instance of state, and what it declares besides.
// An [Evaluator] declares one state, before it evaluates anything else.
func (e *Evaluator) Declare(state State) (*compare.Config, error) {
	e.Allow(workPerInstance * len(state.Instances))
	config := &compare.Config{
		Dir: e.dir, LockedVersion: e.lock.Version, Constraints: e.versionConstraints(), Guesses: e.guesses, Unset: e.unsetInputs,
		Declarations: make(map[string]compare.Declaration, len(state.Instances)),
	}
	e.answers, e.soleSubscription = state.Answers, state.SoleSubscription()
	if e.Unit != nil {
		if err := e.Unit.ReadDependencies(e.dependencyOutputs); err != nil {
			return nil, err
		}
	}
	objects := objectsOf(state, config)
	if err := e.applyMoves(objects); err != nil {
		return nil, err
	}
	removals, err := e.readRemovals()
	if err != nil {
		return nil, err
	}
	e.objects, e.hasPrior = make(map[string]*object, len(objects)), state.Prior != nil
	for i := range objects {
		o := &objects[i]
		if o.final = o.inState; !slices.Equal(o.address, o.origin) || o.inState == "" {
			o.final = o.address.String()
		}
		e.objects[o.final] = o
	}
	for i := range objects {
		if o := &objects[i]; e.Err == nil && !isData(o.origin) && (compare.ConfigSchema(o.origin.Type()) != nil || o.address.Type() == catalog.Azapi) {
			config.Declarations[o.inState] = e.declareObject(o, false, removals)
		}
	}
	e.declareNew(config, e.Root)
	e.declareDependencies(config, removals)
	e.addImports(config)
	e.addDeletesContents(config, state.Instances)
	if e.Unit != nil && len(e.Unit.Defaults) > 0 {
		addUnitDefaults(config, e.Unit.Defaults)
	}
	if e.Err != nil {
		return nil, e.Err
	}
	return config, nil
}

// objectsOf declares at once what has no valid address.
func objectsOf(state State, config *compare.Config) []object {
	objects := make([]object, 0, len(state.Instances))
	add := func(address string, parsed addrs.Address) {
		objects = append(objects, object{inState: address, origin: parsed, address: parsed, prior: state.Prior[address]})
	}
	for i := range state.Instances {
		instance := &state.Instances[i]
		if parsed, ok := addrs.Parse(instance.Address); ok && !parsed.Last().IsModule() {
			add(instance.Address, parsed)
		} else if compare.ConfigSchema(instance.Type) != nil {
			config.Declarations[instance.Address] = compare.Declaration{
				Address: instance.Address, Type: instance.Type, Reason: "the address in the state is not valid",
			}
		}
	}
	for address := range state.Prior {
		if !strings.Contains(address, "data.") {
			continue
		}
		if parsed, ok := addrs.Parse(address); ok && isData(parsed) {
			add(address, parsed)
		}
	}
	for _, module := range state.Modules {
		// A placeholder for whatever the module holds, which moves when the module does.
		if parsed, ok := addrs.Parse(module + ".*.*"); ok {
			add("", parsed)
		}
	}
	return objects
}

// inState reports whether the state has an instance, or anything in a module instance.
func (e *Evaluator) inState(address string) bool {
	if e.modulesInState == nil {
		e.modulesInState = map[string]bool{}
		for _, o := range e.objects {
			for i := 1; i < len(o.address); i++ {
				e.modulesInState[o.address[:i].String()] = true
			}
		}
	}
	return e.objects[address] != nil || e.modulesInState[address]
}

// orphans lists the blocks that the state has instances of, and the configuration lacks.
func (e *Evaluator) orphans() []string {
	if e.orphanBlocks == nil {
		e.orphanBlocks = []string{}
		for _, o := range e.objects {
			n, rest := e.Root.Node.descend(o.address)
			if o.inState != "" && !isData(o.address) && n.Module != nil && n.Module.Definitions[rest[0].Name] == nil {
				e.orphanBlocks = append(e.orphanBlocks, o.address.Block().String())
			}
		}
		e.orphanBlocks = slices.Grow(sortedSet(e.orphanBlocks), 1)
	}
	return e.orphanBlocks
}

func (e *Evaluator) declareObject(o *object, whole bool, removals []removal) compare.Declaration {
	if o.movedBy != nil {
		if old, _ := e.lookUp(o.origin); old.Presence == compare.Declared && !slices.Equal(o.address, o.origin) {
			e.Stop(o.movedBy.at, "a moved block moves %s, which is still declared", o.origin.Last().Name)
		}
	}
	declaration, r := e.lookUp(o.address)
	declaration.Address, declaration.Type, declaration.Whole = o.final, o.address.Type(), whole
	if r != nil {
		e.describe(&declaration, r)
		return declaration
	}
	if declaration.Presence != compare.Removed {
		return declaration
	}
	for _, removal := range removals {
		if overlaps(removal.from, o.address) {
			declaration.Position = tfmodule.Position(removal.at)
			if removal.forgets {
				declaration.Presence, declaration.Defaults, declaration.Guesses = compare.Forgotten, nil, nil
				break
			}
		}
	}
	return declaration
}

// InstanceAt returns the instance at an address, or nil if it has no block.
func (e *Evaluator) InstanceAt(address string) *Instance {
	target, valid := addrs.Parse(address)
	if !valid {
		return nil
	}
	_, found := e.lookUp(target)
	return found
}

// lookUp follows an address through the configuration. The instance is nil if
// the resource has no block, and a placeholder if the instance is not declared.
func (e *Evaluator) lookUp(target addrs.Address) (compare.Declaration, *Instance) {
	declaration := compare.Declaration{Presence: compare.Declared}
	var r *Instance
	for m, i := e.Root, 0; i < len(target); i++ {
		s := target[i]
		d := m.Node.Module.Definitions[s.Name]
		if d == nil {
			// No count or for_each on the way could bring a missing block back.
			return compare.Declaration{Presence: compare.Removed}, nil
		}
		x := e.Expand(m, d)
		var declared bool
		if r, declared = x.find(s.Key); !declared && declaration.Presence == compare.Declared {
			declaration = e.absence(x, s)
		}
		if !s.IsModule() {
			break
		}
		if m = r.Child(); m.Node.Module == nil {
			if declaration.Presence == compare.Removed {
				return declaration, nil
			}
			missing := tfeval.UnknownOf(compare.UnknownModule, m.Node.Missing).Marked(tfeval.ReferenceTo(r.Address(), "", false))
			return e.undetermined(missing, "", d.Range), nil
		}
	}
	if declaration.Presence != compare.Undetermined {
		declaration.Position = tfmodule.Position(r.Expansion.Block.Range)
	}
	return declaration, r
}

// absence explains why an expansion has no instance with the key of s.
func (e *Evaluator) absence(x *Expansion, s addrs.Step) compare.Declaration {
	first := addrs.Index(0)
	mayBeImplied := s.Key == "" && x.uses("count") || s.Key == first && !x.uses("count") && !x.uses("for_each")
	switch {
	case x.Unknown != nil && x.argument != nil:
		return e.undetermined(*x.Unknown, x.argument.Name+" of "+x.Block.Name+" is not known: ", x.argument.NameRange)
	case x.Unknown != nil:
		return e.undetermined(*x.Unknown, "", x.Block.Range)
	case x.keyMarks.Sensitive:
		return e.undetermined(tfeval.Unknown(x.argument.Name+" of "+x.Block.Name+" depends on a sensitive value").Marked(x.keyMarks), "", x.argument.NameRange)
	case s.IsModule() && mayBeImplied && len(x.Instances) > 0 && (e.usesOpenTofu() || x.uses("enabled")):
		return e.undetermined(tfeval.Unknown("whether "+x.Block.Name+" moves by itself depends on the version of OpenTofu"), "", x.Block.Range)
	}
	removed := compare.Declaration{Presence: compare.Removed, Position: tfmodule.Position(x.Block.Range)}
	// No value of a variable makes a count give string keys, or a for_each numbers.
	if keyed := s.Key != "" && !s.Key.IsIndex(); keyed == x.uses("for_each") {
		removed.Defaults = x.keyMarks.DefaultNames()
		addGuesses(&removed, "", x.keyMarks.Guesses())
	}
	return removed
}

func (e *Evaluator) undetermined(cause tfeval.Value, prefix string, at hcl.Range) compare.Declaration {
	why := e.setTo("", cause).setting
	return compare.Declaration{
		Presence: compare.Undetermined, Position: tfmodule.Position(at),
		Unknown: why.Unknown, Reason: prefix + why.Reason, References: why.References,
	}
}

func (e *Evaluator) describe(declaration *compare.Declaration, r *Instance) {
	declaration.Lifecycle = e.Lifecycle(r)
	if declaration.Presence == compare.Removed {
		return
	}
	declaration.Settings = map[string]compare.Setting{}
	if _, schema := prior.Schemas(declaration.Type, declaration.Whole); schema != nil {
		e.addSettings(declaration, schema, r)
	}
	if comparesWritten(r.Expansion.Block, declaration.Whole) {
		e.addWritten(declaration, r)
	}
	if declaration.Presence == compare.Declared {
		var keys tfeval.Marks
		for inner := r; inner != nil; inner = inner.Expansion.Module.call() {
			keys = keys.With(inner.Expansion.keySources)
		}
		declaration.References, _ = e.listReferences(keys)
	}
}

// Lifecycle evaluates an instance's lifecycle block.
func (e *Evaluator) Lifecycle(r *Instance) compare.Lifecycle {
	l, s := &r.Expansion.Block.Lifecycle, r.Scope()
	result := compare.Lifecycle{
		Position:              tfmodule.Position(l.Range()),
		IgnoreAll:             l.IgnoreAll,
		Ignore:                slices.Clip(l.Ignore),
		PreventDestroy:        e.Flag(l.PreventDestroy, s, false),
		PreventDestroyUnknown: e.Flag(l.PreventDestroy, s, l.PreventDestroy != nil) && !e.Flag(l.PreventDestroy, s, false),
		CreateBeforeDestroy:   e.Flag(l.CreateBeforeDestroy, s, false),
	}
	for _, entry := range l.Triggers {
		steps, ok := e.steps(tfmodule.Unquoted(entry), s)
		if !ok || len(steps) < 2 {
			e.Stop(entry.Range(), "this entry of replace_triggered_by is not a resource")
			break
		}
		trigger := compare.Trigger{
			Address:  r.Expansion.Module.Prefix + steps[0].Name + "." + steps[1].Name + string(steps[1].Key),
			Position: tfmodule.Position(entry.Range()),
		}
		if len(steps) > 2 {
			trigger.Attribute = steps[2].Name
		}
		result.ReplaceTriggeredBy = append(result.ReplaceTriggeredBy, trigger)
	}
	return result
}

// declareNew lists the instances that the state does not hold, but for those whose address
// would give a secret away.
func (e *Evaluator) declareNew(config *compare.Config, m *ModuleInstance) {
	for _, d := range m.Node.Module.Resources {
		if schemaOf(d) == nil {
			continue
		}
		for _, r := range e.Expand(m, d).Instances {
			if e.Err == nil && r.object() == nil && !r.hidden() {
				config.New = append(config.New, e.declareInstance(r, false))
			}
		}
	}
	for _, call := range m.Node.Module.Calls {
		if !m.Node.children[call.Name].watched {
			continue
		}
		for _, r := range e.Expand(m, call).Instances {
			if e.Err == nil && !r.hidden() {
				e.declareNew(config, r.Child())
			}
		}
	}
}

func (e *Evaluator) declareInstance(r *Instance, whole bool) compare.Declaration {
	e.Allow(WorkPerNew)
	d := r.Expansion.Block
	declaration := compare.Declaration{Address: r.Address(), Type: d.Label, Presence: compare.Declared, Position: tfmodule.Position(d.Range), Whole: whole}
	e.describe(&declaration, r)
	return declaration
}
