package tfconfig

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Expansion is the instances of a resource or a module call in one module instance.
type Expansion struct {
	Module *ModuleInstance
	Block  *tfmodule.Definition
	// argument is the count, for_each or enabled argument, if there is one.
	argument *hclsyntax.Attribute
	done     bool
	// Unknown says why the instances are not known, if they aren't.
	Unknown *tfeval.Value
	// keySources has the marks of the set of keys, and keyMarks what the instances inherit of them.
	keySources, keyMarks tfeval.Marks
	// elements has the references of all that each.value can be.
	elements  tfeval.Value
	Instances []*Instance
	byKey     map[addrs.Key]*Instance
	// shared holds, by path, the settings that are the same for every instance.
	shared map[string]argument
}

// Instance is one instance of an expansion.
type Instance struct {
	Expansion *Expansion
	// key is how its address ends: "", [0] or ["a"].
	key addrs.Key
	// keyValue is count.index or each.key.
	keyValue cty.Value
	element  *tfeval.Value
	// placeholder means that it is not declared, or not known to be.
	placeholder bool
	// reads counts the references to count and each.
	reads     int
	module    *ModuleInstance
	arguments map[symbol]*cell
	scope     *tfeval.Scope
}

func (x *Expansion) uses(argument string) bool {
	return x.argument != nil && x.argument.Name == argument
}

// Scope is that of the instance's arguments.
func (r *Instance) Scope() *tfeval.Scope {
	if r.scope == nil {
		r.scope = &tfeval.Scope{Resolver: r}
	}
	return r.scope
}

// Resolve implements [tfeval.Resolver].
func (r *Instance) Resolve(reference hcl.Traversal) (tfeval.Value, hcl.Traversal) {
	if root := reference.RootName(); root == "count" || root == "each" {
		name, _ := tfmodule.StepName(reference, 1)
		return r.symbol(root, name), reference[2:]
	}
	return r.Expansion.Module.Resolve(reference)
}

func (r *Instance) symbol(root, name string) tfeval.Value {
	r.reads++
	x := r.Expansion
	isKey := root == "count" && name == "index" && x.uses("count") || root == "each" && name == "key" && x.uses("for_each")
	isElement := root == "each" && name == "value" && x.uses("for_each")
	switch {
	case isKey && r.keyValue != cty.NilVal && root == "count":
		return tfeval.Known(r.keyValue)
	case isKey && r.keyValue != cty.NilVal:
		// The key is in the address, so no default can change it.
		key := tfeval.Known(r.keyValue).Marked(x.keyMarks.WithoutDefaults())
		key.Marks.Borrowed = r.hidesKey()
		return key
	case isElement && r.element != nil:
		return *r.element
	case x.Unknown != nil:
		v := *x.Unknown
		v.Marks = v.Marks.Settled()
		return v
	}
	return tfeval.Unknown(root + "." + name + " is not known here").MayRefer(x.elements)
}

// Expand works out the instances of a block, once.
func (e *Evaluator) Expand(m *ModuleInstance, d *tfmodule.Definition) *Expansion {
	if x := m.expansions[d]; x != nil {
		if !x.done {
			e.Stop(d.Range, "the instances of %s depend on themselves", d.Name)
			return &Expansion{Module: m, Block: d, argument: x.argument, Unknown: new(tfeval.Stopped)}
		}
		return x
	}
	x := &Expansion{Module: m, Block: d, argument: repeatedBy(d)}
	if m.expansions == nil {
		m.expansions = map[*tfmodule.Definition]*Expansion{}
	}
	m.expansions[d] = x
	e.Isolated(func() {
		switch {
		case x.uses("count"):
			x.Unknown = e.expandCount(x)
		case x.uses("for_each"):
			x.Unknown = e.expandForEach(x)
		default:
			x.Unknown = e.expandSingle(x)
		}
	})
	// A plan that does not know the keys fails, so nothing downstream becomes unknown by them.
	x.keySources, x.keyMarks = x.keyMarks, x.keyMarks.Settled()
	if x.done = true; x.Unknown != nil && x.argument != nil {
		*x.Unknown = x.Unknown.AsUnknown().Via(x.argument.Name, x.argument.NameRange)
	}
	return x
}

func repeatedBy(d *tfmodule.Definition) *hclsyntax.Attribute {
	for _, name := range []string{"count", "for_each"} {
		if attribute := d.Body.Attributes[name]; attribute != nil {
			return attribute
		}
	}
	return d.Lifecycle.Enabled
}

// reserve accounts for n more instances, and says whether they are allowed.
func (e *Evaluator) reserve(x *Expansion, n int) bool {
	at := x.Block.Range
	if x.argument != nil {
		at = x.argument.NameRange
	}
	if n > maxInstances-e.instances {
		e.Stop(at, "%s takes the configuration past the limit of %d instances", x.Block.Name, maxInstances)
		return false
	}
	e.instances += n
	x.Instances = make([]*Instance, 0, n)
	return e.Spend(n, at)
}

func (e *Evaluator) expandSingle(x *Expansion) *tfeval.Value {
	if x.argument != nil {
		enabled := e.Scalar(x.argument.Expr, x.Module.Scope(), cty.Bool)
		if !enabled.IsKnown() {
			return &enabled
		}
		if x.keyMarks = enabled.Marks; enabled.Exact.False() {
			return nil
		}
	}
	if !e.reserve(x, 1) {
		return new(tfeval.Stopped)
	}
	x.Instances = append(x.Instances, &Instance{Expansion: x})
	return nil
}

func (e *Evaluator) expandCount(x *Expansion) *tfeval.Value {
	count := e.Scalar(x.argument.Expr, x.Module.Scope(), cty.Number)
	if !count.IsKnown() {
		return &count
	}
	n, whole := tfeval.WholeNumber(count.Exact)
	if !whole || n < 0 {
		return new(tfeval.Unknown("count is not a whole number of zero or more").DerivedFrom(count))
	}
	if !e.reserve(x, n) {
		return new(tfeval.Stopped)
	}
	// Terraform allows a sensitive count, and prints the indexes.
	x.keyMarks = count.Marks
	x.keyMarks.Sensitive, x.keyMarks.Borrowed = false, false
	for i := range n {
		x.Instances = append(x.Instances, &Instance{Expansion: x, key: addrs.Index(i), keyValue: cty.NumberIntVal(int64(i))})
	}
	return nil
}

func (e *Evaluator) expandForEach(x *Expansion) *tfeval.Value {
	collection := e.Eval(x.argument.Expr, x.Module.Scope())
	if collection.IsSequence() && collection.Marks.Borrowed && collection.Marks.UnsureType {
		// State does not tell a set from a list, and Terraform accepts no list here.
		if set, err := e.Conform(collection, cty.Set(cty.String), nil, x.argument.NameRange); err == nil {
			collection = set
		}
	}
	switch {
	case collection.IsMapping() || collection.IsSet():
	case collection.IsSequence() && collection.Length() == 0 && collection.Marks.UnsureType:
		// The empty branch of a conditional whose other one is an unknown set.
	case collection.IsKnown():
		return new(tfeval.Unknown("for_each is not a map or a set of strings").DerivedFrom(collection))
	default:
		return new(collection.AsUnknown())
	}
	if !e.reserve(x, collection.Length()) {
		return new(tfeval.Stopped)
	}
	x.keyMarks, x.elements = collection.ShapeMarks(), tfeval.Value{}.Referring(collection)
	for key, element := range collection.Via("each.value", x.argument.NameRange).Elements() {
		if key.IsNull() || key.Type() != cty.String {
			x.Instances = nil
			return new(tfeval.Unknown("for_each is not a map or a set of strings").DerivedFrom(collection))
		}
		if collection.IsSet() {
			// Like each.key, it is in the address.
			element.Marks = element.Marks.WithoutDefaults().Settled()
		}
		x.Instances = append(x.Instances, &Instance{Expansion: x, key: addrs.StringKey(key.AsString()), keyValue: key, element: &element})
	}
	return nil
}

// find returns the instance with a key. If there is none, it returns a
// placeholder whose key is known, and whose each.value is not.
func (x *Expansion) find(key addrs.Key) (r *Instance, declared bool) {
	if len(x.Instances) == 1 && x.Instances[0].key == key {
		return x.Instances[0], true
	}
	if x.byKey == nil {
		x.byKey = make(map[addrs.Key]*Instance, len(x.Instances))
		for _, r := range x.Instances {
			x.byKey[r.key] = r
		}
	}
	if r := x.byKey[key]; r != nil {
		return r, true
	}
	r = &Instance{Expansion: x, key: key, placeholder: true}
	text := strings.TrimSuffix(strings.TrimPrefix(string(key), "["), "]")
	if i, err := strconv.Atoi(text); err == nil && x.uses("count") {
		r.keyValue = cty.NumberIntVal(int64(i))
	} else if expr, err := tfmodule.ParseExpression(text, "", hcl.InitialPos); err == nil && x.uses("for_each") {
		if text, ok := tfmodule.LiteralText(expr); ok {
			r.keyValue = cty.StringVal(text)
		}
	}
	return r, false
}

// Placeholder stands for any instance, where there is none or none is known.
func (x *Expansion) Placeholder() *Instance { return &Instance{Expansion: x, placeholder: true} }

// Child is the module instance that an instance of a module call stands for.
func (r *Instance) Child() *ModuleInstance {
	if r.module == nil {
		owner, call := r.Expansion.Module, r.Expansion.Block
		r.module = &ModuleInstance{evaluator: owner.evaluator, Node: owner.Node.children[call.Name], caller: r.Scope(), Prefix: owner.Prefix + call.Name + string(r.key) + "."}
		if r.module.printable = r.module.Prefix; r.hidden() {
			r.module.printable = r.Address() + "."
		}
	}
	return r.module
}

// repeated is what a reference to a resource or a module call gives: one
// object, or a tuple or an object of them.
func (e *Evaluator) repeated(x *Expansion, object func(*Instance) tfeval.Value) tfeval.Value {
	if x.Unknown != nil {
		return x.Unknown.StandingFor(x.Module.printable+x.Block.Name, x.Block.KeyType())
	}
	items := make([]tfeval.Value, len(x.Instances))
	byKey := map[string]tfeval.Value{}
	for i, r := range x.Instances {
		if items[i] = object(r); x.uses("for_each") {
			byKey[r.keyValue.AsString()] = items[i]
		}
	}
	switch {
	case x.uses("count"):
		return e.Tuple(items, x.keyMarks, x.Block.Range)
	case x.uses("for_each"):
		return e.Object(byKey, x.keyMarks, x.Block.Range)
	case len(items) == 0:
		return tfeval.Known(cty.NullVal(cty.DynamicPseudoType)).Marked(x.keyMarks)
	}
	return items[0].Marked(x.keyMarks)
}

// Address is the instance's address without any key that would give a secret away.
func (r *Instance) Address() string {
	if r.hidesKey() {
		return r.Expansion.Module.printable + r.Expansion.Block.Name
	}
	return r.Expansion.Module.printable + r.Expansion.Block.Name + string(r.key)
}

// hidesKey reports whether the key may be a secret. One that state has in an address is none.
func (r *Instance) hidesKey() bool {
	x := r.Expansion
	return x.keyMarks.Sensitive || x.keyMarks.Borrowed && !x.Module.evaluator.inState(r.fullAddress())
}

// hidden reports whether [Instance.Address] leaves a key out.
func (r *Instance) hidden() bool {
	return r.hidesKey() || r.Expansion.Module.printable != r.Expansion.Module.Prefix
}

func (r *Instance) fullAddress() string {
	return r.Expansion.Module.Prefix + r.Expansion.Block.Name + string(r.key)
}

// object returns what the state has of the instance, or nil.
func (r *Instance) object() *object { return r.Expansion.Module.evaluator.objects[r.fullAddress()] }

// isNew reports whether the state is known to lack the instance.
func (r *Instance) isNew() bool { return r.Expansion.Module.evaluator.hasPrior && r.object() == nil }
