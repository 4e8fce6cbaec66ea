package tfconfig

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/measured"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle"}

// resourceValue is what TYPE.NAME or data.TYPE.NAME gives. Attributes are evaluated only when asked for.
func (e *Evaluator) resourceValue(m *ModuleInstance, d *tfmodule.Definition) tfeval.Value {
	whole := tfeval.UnknownOf(compare.UnknownResource, d.Name+" has attributes that only its provider knows")
	if d.IsData() {
		whole.Cause = compare.UnknownDataSource
	}
	return e.repeated(e.Expand(m, d), func(r *Instance) tfeval.Value {
		return whole.Open(tfeval.ReferenceTo(r.Address(), "", true), func(name string) tfeval.Value {
			return e.once(&r.arguments, symbol{d.Name, name}, d.Range, func() tfeval.Value {
				stored := func(name string) (tfeval.Value, bool) { return e.stored(r, name) }
				return plannedBlock{Evaluator: e, instance: r, body: d.Body, scope: r.Scope(), stored: stored}.attribute(name)
			})
		})
	})
}

// stored returns a top-level attribute from state.
func (e *Evaluator) stored(r *Instance, name string) (v tfeval.Value, found bool) {
	d, o := r.Expansion.Block, r.object()
	if o == nil || o.prior.Get(name).Value == "" {
		return v, false
	}
	a := o.prior.Get(name)
	// State does not mark a copy of a secret, such as the output of terraform_data.
	if t := catalog.Of(d.Label, ""); t != nil && d.Body.Attributes[t.Follows[name]] != nil {
		a.Sensitive = a.Sensitive || e.written(d.Body, t.Follows[name], r.Scope()).DeepMarks().Sensitive
	}
	return e.Borrow([]byte(a.Value), []byte(a.Type), d.Range).Marked(tfeval.Marks{Sensitive: a.Sensitive}), true
}

// argumentsAt returns an attribute or a nested block as each measured release has it, newest first.
func argumentsAt(terraformType, path string) (found []measured.Argument) {
	for _, release := range slices.Backward(measured.Of(terraformType)) {
		for _, spelling := range []string{path, path + ".#"} {
			if i, has := slices.BinarySearchFunc(release.Arguments, spelling, byPath); has {
				found = append(found, release.Arguments[i])
			}
		}
	}
	return found
}

func byPath(a measured.Argument, path string) int { return strings.Compare(a.Path, path) }

// isSensitive reports whether a provider marks an attribute, or any inside it. A data
// source goes by the resource type of the same name.
func isSensitive(terraformType, path string) bool {
	return slices.ContainsFunc(measured.Of(terraformType), func(release measured.Type) bool {
		i, _ := slices.BinarySearchFunc(release.Arguments, path, byPath)
		for ; i < len(release.Arguments) && strings.HasPrefix(release.Arguments[i].Path, path); i++ {
			if release.Arguments[i].Sensitive && catalog.Within(release.Arguments[i].Path, path) {
				return true
			}
		}
		return false
	})
}

// plannedBlock is an instance, or one of its nested blocks, as a plan that keeps the instance has it.
type plannedBlock struct {
	*Evaluator
	instance *Instance
	body     *hclsyntax.Body
	scope    *tfeval.Scope
	// prefix starts the path of each attribute: "" or "identity.".
	prefix string
	stored func(name string) (tfeval.Value, bool)
}

// plannedAttribute is one attribute of a [plannedBlock].
type plannedAttribute struct {
	plannedBlock
	block            *tfmodule.Definition
	name, path, full string
	// releases is empty where no schema is known.
	releases []measured.Argument
}

func (b plannedBlock) attribute(name string) tfeval.Value {
	d := b.instance.Expansion.Block
	if !tfmodule.IsIdentifier(name) {
		return tfeval.Unknown(d.Name+" lacks the attribute that is asked for").Via(d.Name, d.Range)
	}
	a := plannedAttribute{plannedBlock: b, block: d, name: name, path: b.prefix + name, full: d.Name + "." + b.prefix + name}
	if d.IsResource() {
		a.releases = argumentsAt(d.Label, a.path)
	}
	written, at := a.written()
	switch {
	case !written.IsNull() && a.ignored(a.path) && !b.instance.isNew():
		// A replace drops ignore_changes, and brings in what is written.
		stored, _ := a.stored(name)
		kept := written.IsKnown() && stored.IsKnown() && written.Exact.RawEquals(stored.Exact)
		return a.fromState(" is under ignore_changes", !kept).Via(a.full, d.Lifecycle.Range())
	case !written.IsNull():
		return written.Marked(a.reference(false)).Via(a.full, at)
	}
	return a.omitted().DerivedFrom(written).Via(a.full, d.Range)
}

func (a plannedAttribute) reference(computed bool) tfeval.Marks {
	top, _, _ := strings.Cut(a.path, ".")
	return tfeval.ReferenceTo(a.instance.Address(), top, computed)
}

func (a plannedAttribute) ignored(path string) bool {
	l := &a.block.Lifecycle
	return l.IgnoreAll || slices.ContainsFunc(l.Ignore, func(entry string) bool { return catalog.Within(path, entry) })
}

// written returns null for an attribute that the configuration does not set.
func (a plannedAttribute) written() (v tfeval.Value, at hcl.Range) {
	attribute := a.body.Attributes[a.name]
	isBlock := len(a.releases) > 0 && a.releases[0].Kind == measured.Block
	switch {
	case a.prefix == "" && slices.Contains(metaArguments, a.name):
	case tfmodule.HasBlocks(a.body, a.name) && (attribute == nil || isBlock):
		return a.nestedBlocks(), a.block.Range
	case attribute != nil:
		public := catalog.Public(a.path) || a.name == catalog.Tags || len(a.releases) > 0 && !isSensitive(a.block.Label, a.path)
		return a.asPlanned(a.Eval(attribute.Expr, a.scope)).Marked(tfeval.Marks{Sensitive: !public && !a.ofSchema()}), attribute.NameRange
	}
	return tfeval.Known(cty.NullVal(cty.DynamicPseudoType)), at
}

// ofSchema is for azapi_resource, whose schema is written by hand.
func (a plannedAttribute) ofSchema() bool {
	schema := compare.ConfigSchema(a.block.Label)
	return len(a.releases) == 0 && a.block.IsResource() && schema != nil && slices.Contains(schema.Paths, a.path)
}

// nestedBlocks pairs each block with the one at its index in state, which only a list allows.
func (a plannedAttribute) nestedBlocks() tfeval.Value {
	blocks := a.blocks(a.body, a.name, a.scope, func(content *hclsyntax.Body, inner *tfeval.Scope, i int) tfeval.Value {
		nested := plannedBlock{Evaluator: a.Evaluator, instance: a.instance, body: content, scope: inner, prefix: a.path + "."}
		nested.stored = func(name string) (v tfeval.Value, found bool) {
			if list, _ := a.stored(a.name); list.IsSequence() && i < list.Length() && list.Items()[i].IsMapping() {
				return list.Items()[i].Get(name)
			}
			return v, false
		}
		return tfeval.UnknownOf(compare.UnknownResource, a.full+" has attributes that only its provider knows").Open(tfeval.Marks{}, nested.attribute)
	})
	switch {
	case !blocks.IsSequence():
	case blocks.Length() == 0:
		return tfeval.Known(cty.NullVal(cty.DynamicPseudoType)).DerivedFrom(blocks)
	case len(a.releases) == 0 || a.releases[0].Unordered && blocks.Length() > 1:
		return tfeval.UnknownOf(compare.UnknownResource, a.full+" has a shape that only its provider knows").MayRefer(blocks)
	}
	return blocks
}

// omitted returns what the provider plans for an attribute that is not set.
func (a plannedAttribute) omitted() tfeval.Value {
	const reason = " is not an argument set in the configuration"
	if len(a.releases) == 0 || a.releases[0].Computed && a.releases[0].Default == "" || a.ignored(a.path) && !a.instance.isNew() {
		return a.fromState(reason, true)
	}
	// It takes its default. State has that already, unless the argument has only now been dropped.
	stored, found := a.stored(a.name)
	isDefault := func(release measured.Argument) bool {
		text := a.PathInValue(stored, "", a.block.Range)
		return strings.Join(text.Items, compare.ListSeparator) == release.Default && text.History.IsKnown()
	}
	v := tfeval.Known(cty.NullVal(cty.DynamicPseudoType))
	switch {
	case a.releases[0].Computed && !a.instance.isNew():
		return a.fromState(reason, !found || !isDefault(a.releases[0]))
	case found && (stored.IsCollection() && stored.Length() == 0 || !stored.IsCollection() && slices.ContainsFunc(a.releases, isDefault)):
		v = stored
	case a.releases[0].Default != "":
		v = a.asPlanned(tfeval.Known(cty.StringVal(a.releases[0].Default)))
	case a.releases[0].Kind == measured.Block:
		v = tfeval.Known(cty.EmptyTupleVal)
	case a.releases[0].Kind == measured.Bool && found:
		v = tfeval.Known(cty.False)
	}
	return v.Marked(a.reference(false))
}

// fromState returns an attribute that the configuration does not decide.
func (a plannedAttribute) fromState(reason string, computed bool) tfeval.Value {
	v, found := a.stored(a.name)
	if a.path == catalog.ID && a.instance.isNew() && a.block.IsResource() {
		v, found = a.importedID(a.instance)
	}
	switch {
	case a.block.IsData():
		v = a.dataResult(a.instance, a.name)
	case a.instance.hidden() && a.instance.isNew():
		// It is not listed as new, since its address would give a secret away.
		v = tfeval.UntilApply(a.full + " belongs to an instance that is yet to be created")
	case !found:
		v = tfeval.UnknownOf(compare.UnknownResource, a.full+reason)
	case len(a.releases) > 0 && a.releases[0].Kind == measured.List && a.releases[0].Unordered:
		v = a.converted(v, cty.Set(cty.DynamicPseudoType))
	}
	return v.Marked(a.reference(computed)).Marked(tfeval.Marks{Sensitive: v.IsKnown() && isSensitive(a.block.Label, a.path)})
}

func (a plannedAttribute) converted(v tfeval.Value, want cty.Type) tfeval.Value {
	if converted, err := a.Conform(v, want, nil, a.block.Range); err == nil {
		return converted
	}
	return tfeval.UnknownOf(compare.UnknownResource, a.full+" has a shape that only its provider knows").DerivedFrom(v)
}

// asPlanned converts what is written as the provider does.
func (a plannedAttribute) asPlanned(v tfeval.Value) tfeval.Value {
	switch {
	case v.IsNull():
		return v
	case len(a.releases) == 0:
		return normalised(a.block.Label, a.name, whicheverType(v, a.full))
	}
	switch argument := a.releases[0]; argument.Kind {
	case measured.String:
		return a.spelled(normalised(a.block.Label, a.name, a.converted(v, cty.String)), argument)
	case measured.Number:
		return a.converted(v, cty.Number)
	case measured.Bool:
		return a.converted(v, cty.Bool)
	case measured.List:
		if argument.Unordered {
			v = a.converted(v, cty.Set(cty.DynamicPseudoType))
		}
		return v.Marked(tfeval.Marks{UnsureType: true})
	case measured.Opaque:
		if prior.IsDynamic(a.block.Label) {
			return v
		}
		if v.IsMapping() && !argument.Computed {
			return a.withIgnoredKeys(a.converted(v, cty.Map(cty.String)))
		}
	case measured.Block:
	}
	return whicheverType(v, a.full)
}

// normalised spells a region as azurerm plans it, however it is written.
func normalised(terraformType, name string, v tfeval.Value) tfeval.Value {
	if name == "location" && v.IsString() && strings.HasPrefix(terraformType, "azurerm_") {
		return v.Retyped(cty.StringVal(strings.ToLower(strings.ReplaceAll(v.Exact.AsString(), " ", ""))))
	}
	return v
}

// spelled keeps the spelling in state where the provider sees no change.
func (a plannedAttribute) spelled(v tfeval.Value, argument measured.Argument) tfeval.Value {
	if !v.IsString() || a.name == "location" || !argument.Rewritten && argument.Ignores&measured.Recased == 0 {
		return v
	}
	switch stored, _ := a.stored(a.name); {
	case stored.IsString() && strings.EqualFold(stored.Exact.AsString(), v.Exact.AsString()):
		return v.Retyped(stored.Exact)
	case argument.Rewritten:
		return tfeval.UnknownOf(compare.UnknownResource, a.full+" is rewritten by its provider").DerivedFrom(v)
	}
	return v
}

// withIgnoredKeys takes from state the elements of a map that ignore_changes names.
func (a plannedAttribute) withIgnoredKeys(v tfeval.Value) tfeval.Value {
	var elements map[string]tfeval.Value
	for _, entry := range a.block.Lifecycle.Ignore {
		key, inside := strings.CutPrefix(entry, a.path+".")
		if !inside || !v.IsMapping() || a.instance.isNew() {
			continue
		}
		stored := a.fromState(" is under ignore_changes", false)
		if !stored.IsKnown() {
			return stored.MayRefer(v)
		}
		if elements == nil {
			elements = map[string]tfeval.Value{}
			for key, element := range v.Elements() {
				elements[key.AsString()] = element
			}
		}
		if delete(elements, key); stored.IsMapping() {
			if element, found := stored.Get(key); found {
				elements[key] = element
			}
		}
	}
	if elements == nil {
		return v
	}
	return a.converted(a.Object(elements, v.ShapeMarks(), a.block.Range), cty.Map(cty.String))
}

// whicheverType keeps of an argument what holds whichever type the provider gives it.
func whicheverType(v tfeval.Value, name string) tfeval.Value {
	switch {
	case v.IsNull():
		return tfeval.UnknownOf(compare.UnknownResource, name+" is not an argument set in the configuration").DerivedFrom(v)
	case v.IsMapping():
		return tfeval.UnknownOf(compare.UnknownResource, name+" may have more in it than the configuration sets").Open(v.DeepMarks(), func(key string) tfeval.Value {
			if element, found := v.Get(key); found {
				return whicheverType(element.Marked(tfeval.Marks{UnsureType: !element.IsString()}), name)
			}
			return tfeval.UnknownOf(compare.UnknownResource, name+" does not set the element that is asked for").MayRefer(v)
		})
	case v.IsListLike() && !isSortedText(v):
		return tfeval.UnknownOf(compare.UnknownResource, name+" has a shape that only its provider knows").Holding(v)
	case v.IsString():
		text := v.Exact.AsString()
		_, err := strconv.ParseFloat(text, 64)
		return v.Marked(tfeval.Marks{UnsureType: err == nil || text == "true" || text == "false"})
	}
	return v.Marked(tfeval.Marks{UnsureType: !v.Is(cty.Bool.Equals)})
}

// isSortedText says whether a list reads the same if it turns out to be a set.
func isSortedText(list tfeval.Value) bool {
	items := list.Items()
	for i, item := range items {
		if !item.IsString() || i > 0 && items[i-1].Exact.AsString() >= item.Exact.AsString() {
			return false
		}
	}
	return true
}
