package tfconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// argument is what a block says of one path.
type argument struct {
	setting compare.Setting
	set     bool
	// nullDefaults are the root variables whose default left the path unset.
	nullDefaults []string
	guesses      []string
}

func addGuesses(d *compare.Declaration, path string, guesses []string) {
	if len(guesses) == 0 {
		return
	}
	if d.Guesses == nil {
		d.Guesses = map[string][]string{}
	}
	d.Guesses[path] = guesses
}

func schemaOf(d *tfmodule.Definition) *compare.Schema { return compare.ConfigSchema(d.Label) }

// addSettings fills in what a resource's block says of each path of its schema.
func (e *Evaluator) addSettings(d *compare.Declaration, schema *compare.Schema, r *Instance) {
	x := r.Expansion
	add := func(path string, read func(*Instance, string) argument) {
		found, shared := x.shared[path]
		if !shared {
			reads := r.reads
			if found = read(r, path); r.reads == reads && len(x.Instances) > 1 {
				if x.shared == nil {
					x.shared = map[string]argument{}
				}
				x.shared[path] = found
			}
		}
		if found.set {
			d.Settings[path] = found.setting
		}
		if addGuesses(d, path, found.guesses); len(found.nullDefaults) > 0 {
			if d.NullDefaults == nil {
				d.NullDefaults = map[string][]string{}
			}
			d.NullDefaults[path] = found.nullDefaults
		}
	}
	for _, path := range schema.Paths {
		add(path, e.pathArgument)
	}
	for _, name := range schema.Opaque {
		add(name, e.opaqueArgument)
	}
	for _, path := range schema.Concealed {
		if setting, set := d.Settings[path]; set {
			setting.Value = catalog.Conceal(setting.Value)
			d.Settings[path] = setting
		}
	}
	if schema.Body != "" {
		e.addAzapi(d, r)
	}
}

// Setting evaluates one path of a resource, spelled as in [compare.Values].
func (e *Evaluator) Setting(r *Instance, path string) (setting compare.Setting, set bool) {
	found := e.pathArgument(r, path)
	return found.setting, found.set && !found.setting.Null
}

func (e *Evaluator) pathArgument(r *Instance, path string) argument {
	body := r.Expansion.Block.Body
	if name, _, _ := strings.Cut(path, "."); body.Attributes[name] == nil && !tfmodule.HasBlocks(body, name) {
		return argument{}
	}
	return e.argumentOf(e.PathInBody(body, path, r.Scope()))
}

func (e *Evaluator) argumentOf(reached tfeval.PathResult) argument {
	if reached.History.IsKnown() && !reached.Set {
		return e.unset(reached.History)
	}
	return e.setTo(strings.Join(reached.Items, compare.ListSeparator), reached.History)
}

// unset is for a null. It has a setting only if a replace upstream would make it unknown.
func (e *Evaluator) unset(null tfeval.Value) (found argument) {
	if null.Marks.Computed() {
		found = e.setTo("", null)
		found.setting.Null = found.setting.Known
	}
	found.nullDefaults, found.guesses = null.Marks.DefaultNames(), null.Marks.Guesses()
	return found
}

// setTo spells out the history of a value. text counts only if that is known.
func (e *Evaluator) setTo(text string, v tfeval.Value) argument {
	references, untilApply := e.listReferences(v.Marks)
	setting := compare.Setting{Sensitive: v.Marks.Sensitive, Borrowed: v.Marks.Borrowed, Withheld: v.Marks.Withheld, Trail: v.Hops(), References: references}
	switch {
	case untilApply != "":
		setting.Unknown, setting.Reason = compare.UnknownUntilApply, untilApply
	case v.IsKnown():
		setting.Known, setting.Value, setting.Defaults = true, text, v.Marks.DefaultNames()
		return argument{setting: setting, set: true, guesses: v.Marks.Guesses()}
	default:
		setting.Unknown, setting.Reason = v.Cause, v.Reason
	}
	return argument{setting: setting, set: true}
}

// opaqueArgument keeps only the fingerprint of a value. That is the one in state exactly
// if Terraform sees no change.
func (e *Evaluator) opaqueArgument(r *Instance, name string) argument {
	d := r.Expansion.Block
	if d.Body.Attributes[name] == nil && !tfmodule.HasBlocks(d.Body, name) {
		return argument{}
	}
	v, dynamic := e.written(d.Body, name, r.Scope()), prior.IsDynamic(d.Label)
	if v.IsNull() {
		return e.unset(v)
	}
	if !dynamic && v.IsKnown() {
		if converted, err := e.Conform(v, cty.Map(cty.String), nil, d.Range); err == nil {
			v = converted
		} else {
			v = tfeval.UnknownOf(compare.UnknownResource, name+" has a shape that only its provider knows").DerivedFrom(v)
		}
	}
	encoded, history := e.EncodeJSON(v, d.Range)
	fingerprint := prior.MapFingerprint(encoded)
	if dynamic {
		// It is compared with this instance's type, so no other can share it.
		r.reads++
		if fingerprint = compare.Fingerprint(encoded); history.IsKnown() && r.isRetyped(name, v) {
			fingerprint = compare.Fingerprint(fmt.Appendf(nil, `{"retyped":%s}`, encoded))
		}
	}
	return e.setTo(fingerprint, history.Marked(tfeval.Marks{Sensitive: true}))
}

// isRetyped reports whether a dynamic argument surely has another type than in state.
func (r *Instance) isRetyped(name string, v tfeval.Value) bool {
	o := r.object()
	if o == nil || v.DeepMarks().UnsureType {
		return false
	}
	if o.origin.Type() == "null_resource" {
		// The move makes an object of its triggers.
		return !v.Exact.Type().IsObjectType()
	}
	stored, err := ctyjson.UnmarshalType([]byte(o.prior.Get(name).Type))
	return err == nil && !stored.Equals(v.Exact.Type())
}

// addUnitDefaults marks all that a configuration says, for defaults that chose its files.
func addUnitDefaults(config *compare.Config, defaults []string) {
	with := func(names []string) []string { return sortedSet(slices.Concat(names, defaults)) }
	for address, d := range config.Declarations {
		if d.Presence == compare.Removed {
			d.Defaults = with(d.Defaults)
		}
		if schema := compare.ConfigSchema(d.Type); schema != nil && d.Presence == compare.Declared {
			nulls := map[string][]string{}
			for _, path := range schema.Paths {
				if setting, set := d.Settings[path]; !set || setting.Null {
					nulls[path] = with(d.NullDefaults[path])
				}
			}
			d.NullDefaults, d.Settings = nulls, maps.Clone(d.Settings)
			for path, setting := range d.Settings {
				if setting.Known {
					setting.Defaults = with(setting.Defaults)
					d.Settings[path] = setting
				}
			}
		}
		config.Declarations[address] = d
	}
}
