package tfconfig

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// azapiBlock turns the arguments of an azapi_resource into a document, and into the
// settings that say where each part comes from.
type azapiBlock struct {
	*Evaluator
	declaration *compare.Declaration
	document    azapi.Document
	values      map[string]tfeval.Value
	at          hcl.Range
	// marks are those of the argument being read, less what ignore_changes takes from state.
	marks  tfeval.Marks
	leaves []leaf
}

type leaf struct {
	path  azapi.Path
	value tfeval.Value
}

func (e *Evaluator) addAzapi(d *compare.Declaration, r *Instance) {
	block, names := r.Expansion.Block, azapi.Deciding
	b := &azapiBlock{Evaluator: e, declaration: d, document: azapi.Document{Arguments: azapi.Object{}}, values: map[string]tfeval.Value{}, at: block.Range}
	if d.Whole {
		names = azapi.Arguments
	}
	for _, name := range names {
		if attribute := block.Body.Attributes[name]; attribute != nil && name == azapi.Body {
			b.values[name] = e.Eval(tfmodule.WithoutJSONEncode(attribute.Expr), r.Scope()).Via(name, attribute.NameRange)
		} else if attribute != nil || tfmodule.HasBlocks(block.Body, name) {
			b.values[name] = e.written(block.Body, name, r.Scope())
		}
	}
	b.applyProvider(r)
	b.resolveIgnored(block)
	// The queries come before the body, whose settings depend on them.
	for _, name := range slices.Backward(names) {
		if v, written := b.values[name]; written {
			b.addArgument(name, v)
		}
	}
	d.Settings[azapi.Key] = compare.Setting{Known: true, Value: b.document.Encode()}
}

// applyProvider adds what the provider's block decides.
func (b *azapiBlock) applyProvider(r *Instance) {
	providers := b.providerFor(r.Expansion.Module, r.Expansion.Block)
	if len(providers) == 0 {
		return
	}
	argument := func(name string) tfeval.Value {
		if providers[0].body.Attributes[name] == nil {
			return tfeval.Known(cty.NullVal(cty.DynamicPseudoType))
		}
		return b.written(providers[0].body, name, providers[0].module.Scope())
	}
	b.document.PlansNoOps = slices.Contains(b.PathInValue(argument("ignore_no_op_changes"), "", b.at).Items, "false")
	armType := catalog.WithoutAPIVersion(b.declaration.Settings[catalog.AzapiType].Value)
	if tags, written := b.values[catalog.Tags]; b.declaration.Whole && (!written || tags.IsNull()) && strings.Count(armType, "/") == 1 {
		b.values[catalog.Tags] = argument("default_tags")
	}
	if _, set := b.declaration.Settings[catalog.AzapiParentID]; !set && catalog.Of(catalog.Azapi, armType).Terraform == catalog.ResourceGroup {
		if v := argument("subscription_id"); v.IsString() && v.Exact.AsString() != "" {
			b.declaration.Settings[catalog.AzapiParentID] = b.setTo(string(armid.OfSubscription(v.Exact.AsString())), v).setting
		}
	}
}

// resolveIgnored follows Terraform, which applies each step to the value's type. A dot
// needs an object and an index a map or a list, or the entry does nothing. A last index
// on an object is dropped, so that the entry covers the whole object.
func (b *azapiBlock) resolveIgnored(block *tfmodule.Definition) {
	lifecycle := &b.declaration.Lifecycle
	if lifecycle.Ignore = nil; lifecycle.IgnoreAll {
		b.document.Ignored = []azapi.Ignored{{}}
	}
	for _, traversal := range block.Lifecycle.Traversals {
		entry, applies := b.resolve(traversal)
		if !applies {
			continue
		}
		b.document.Ignored = append(b.document.Ignored, entry)
		if dotted := entry.Path.String(); dotted == strings.Join(entry.Path, ".") {
			lifecycle.Ignore = append(lifecycle.Ignore, dotted)
		}
	}
}

func (b *azapiBlock) resolve(traversal hcl.Traversal) (entry azapi.Ignored, applies bool) {
	entry.Path = azapi.Path{traversal.RootName()}
	v, isDynamic := b.values[entry.Path[0]], entry.Path[0] == azapi.Body || entry.Path[0] == azapi.ExternalValues
	for i := 1; i < len(traversal); i++ {
		index, isIndex := traversal[i].(hcl.TraverseIndex)
		key, isKey := tfmodule.StepName(traversal, i)
		isMap, last := !isDynamic && i == 1 || v.Is(cty.Type.IsMapType), i == len(traversal)-1
		switch {
		case !isKey && isIndex && index.Key.Type() == cty.Number:
			n, _ := index.Key.AsBigFloat().Int64()
			if key = azapi.Index(int(n)); v.IsSequence() && int(n) < v.Length() {
				v = v.Items()[n]
			}
		case isIndex && last && !isMap:
			return entry, true
		case !isKey || isIndex != isMap:
			return entry, false
		case v.IsMapping():
			v, _ = v.Get(key)
		}
		entry.Path, entry.Key = entry.Path.Then(key), isKey && isIndex && last
	}
	return entry, true
}

func (b *azapiBlock) addArgument(name string, v tfeval.Value) {
	b.marks, b.leaves = tfeval.Marks{}, nil
	value, settings := b.read(v, azapi.Path{name}), b.declaration.Settings
	if _, isText := value.(string); isText && name == azapi.Body {
		value, b.leaves = azapi.Unknown, []leaf{{azapi.Path{name}, tfeval.Unknown("body is JSON in a string").DerivedFrom(v)}}
	}
	b.document.Arguments[name] = value
	if name == azapi.ExternalValues {
		b.traceExternalValues()
		return
	}
	if _, covered := settings[name]; !covered && value != nil {
		whole := tfeval.Known(cty.True).DerivedFrom(v)
		whole.Marks = b.marks
		settings[name] = b.setTo("", whole).setting
	}
	hasRefs := len(b.document.Queries()) > 0
	if name == azapi.Body {
		b.addWatchedPaths(v)
	}
	for _, l := range b.leaves {
		dotted := l.path.String()
		addGuesses(b.declaration, dotted, sortedSet(slices.Concat(b.declaration.Guesses[dotted], l.value.Marks.Guesses())))
		path, inBody := strings.CutPrefix(dotted, azapi.Body+".")
		if _, covered := settings[dotted]; !l.value.IsKnown() && (!covered || dotted == name) {
			unknown := l.value.AsUnknown()
			if dotted == name {
				unknown.Marks = b.marks
			}
			settings[dotted] = b.setTo("", unknown).setting
		} else if !covered && inBody && hasRefs {
			settings[dotted] = b.setTo(azapi.Text(value, path), l.value).setting
			if trail := settings[dotted].Trail; len(trail) > 0 {
				trail[0].Name = dotted
			}
		}
	}
}

// addWatchedPaths gives each attribute of the type's table its setting, even inside what is not known.
func (b *azapiBlock) addWatchedPaths(body tfeval.Value) {
	settings := b.declaration.Settings
	names := []string{azapi.Body + ".location"}
	for _, a := range catalog.Of(catalog.Azapi, settings[catalog.AzapiType].Value).Attributes {
		names = append(names, a.Name)
	}
	for _, name := range names {
		path, inBody := strings.CutPrefix(name, azapi.Body+".")
		if _, hasLocation := settings["location"]; !inBody || path == "location" && hasLocation {
			continue
		}
		found := b.argumentOf(b.PathInValue(body, path, b.at))
		if addGuesses(b.declaration, name, found.guesses); found.set {
			if settings[name] = found.setting; len(found.setting.Trail) > 0 {
				found.setting.Trail[0].Name = name
			}
		}
	}
}

// traceExternalValues has the trail end in each place where one of the values is written.
func (b *azapiBlock) traceExternalValues() {
	setting, set := b.declaration.Settings[azapi.ExternalValues]
	if !set || len(setting.Trail) == 0 {
		return
	}
	setting.Trail = slices.Clone(setting.Trail[:1])
	for _, l := range b.leaves {
		if hops := l.value.Hops(); len(hops) > 1 {
			setting.Trail = append(setting.Trail, hops[len(hops)-1])
		}
	}
	b.declaration.Settings[azapi.ExternalValues] = setting
}

func (b *azapiBlock) read(v tfeval.Value, path azapi.Path) azapi.Value {
	if slices.ContainsFunc(b.document.Ignored, func(entry azapi.Ignored) bool { return slices.Equal(entry.Path, path) || len(entry.Path) == 0 }) {
		defer func(before tfeval.Marks) { b.marks = before.With(tfeval.Marks{Sensitive: b.marks.Sensitive}) }(b.marks)
	}
	b.marks = b.marks.With(v.ShapeMarks())
	switch {
	case !b.Spend(1, b.at) || v.IsNull():
		return nil
	case v.IsMapping():
		object := azapi.Object{}
		for key, element := range v.Elements() {
			object[key.AsString()] = b.read(element, path.Then(key.AsString()))
		}
		return object
	case v.IsListLike():
		list := azapi.List{}
		for i, item := range v.Items() {
			list = append(list, b.read(item, path.Then(azapi.Index(i))))
		}
		return list
	}
	b.marks, b.leaves = b.marks.With(v.DeepMarks()), append(b.leaves, leaf{path, v})
	switch {
	case v.IsString():
		return v.Exact.AsString()
	case v.Is(cty.Bool.Equals):
		return v.Exact.True()
	case v.Is(cty.Number.Equals):
		if number, _ := v.Exact.AsBigFloat().Float64(); !math.IsInf(number, 0) {
			return number
		}
	}
	return azapi.Unknown
}

// mayReadOutput reports whether a reference makes any update of a resource matter.
func mayReadOutput(terraformType, attribute string) bool {
	return terraformType == catalog.Azapi && (attribute == "" || attribute == azapi.Output)
}
