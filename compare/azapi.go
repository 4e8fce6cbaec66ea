package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// azapi_resource manages any ARM type by sending a body as it is written. Its
// table for each watched type is derived from azurerm's: the same ARM paths, in
// ARM's spelling, under the azapi provider's own rules.
const (
	azapiType       = "azapi_resource"
	azapiBody       = "body"
	azapiARMType    = "type"
	azapiTriggers   = "replace_triggers_refs"
	azapiOwnTrigger = "replace_triggers_external_values"
)

type azapiRegistry struct {
	// types is indexed by the lower-cased ARM type.
	types  map[string]*Type
	schema *Schema
}

// azapi is built on first use, when every table has registered.
var azapi = sync.OnceValue(func() azapiRegistry {
	r := azapiRegistry{types: map[string]*Type{}, schema: &Schema{
		Paths:  []string{azapiARMType, nameAttribute, "location", "parent_id", azapiTriggers},
		Opaque: []string{azapiOwnTrigger}, Body: azapiBody,
	}}
	for _, base := range registry.types {
		derived := throughAzapi(base)
		r.types[Key(base.arm)] = derived
		for _, row := range derived.attributes {
			if path, inBody := strings.CutPrefix(row.name, azapiBody+"."); inBody {
				r.schema.BodyPaths = append(r.schema.BodyPaths, path)
			}
		}
	}
	r.schema.BodyPaths = sortedSet(r.schema.BodyPaths)
	return r
})

// armType returns what an azapi_resource manages, without the API version.
func (i *Instance) armType() string {
	armType, _, _ := strings.Cut(i.Values[azapiARMType], "@")
	return armType
}

func throughAzapi(base *Type) *Type {
	t := &Type{
		terraform: base.terraform, arm: base.arm, noun: base.noun, created: base.created, recovery: base.recovery, base: base,
	}
	seen := map[string]bool{}
	for i := range base.attributes {
		row := &base.attributes[i]
		for _, path := range row.arm {
			if !row.identity && !seen[path] && !strings.HasSuffix(path, ".#") && path != "id" && path != "location" {
				seen[path] = true
				t.attributes = append(t.attributes, azapiRow(row, path))
			}
		}
	}
	for _, path := range base.context {
		// azurerm reads some values from read-only twins of what a body sets.
		if !seen[path] && (strings.HasPrefix(path, "sku.") || strings.HasPrefix(path, "properties.locations.")) {
			twin := adjustable(path, path, computed, ClassSKU)
			row := azapiRow(&twin, path)
			if strings.HasSuffix(path, ".locationName") {
				row.canonical = func(regions string) string { return asSet(regionName(regions)) }
			}
			t.attributes = append(t.attributes, row)
		}
	}
	location := locationRow
	location.omitted = computed
	t.attributes = append(t.attributes, nameRow, location,
		attribute{
			name: "parent_id", arm: []string{"id"}, read: azapiParent, omitted: required, identity: true,
			class: ClassRenamed, rules: alwaysReplace,
		},
		// Azure knows nothing of this one. It is a row so that the rules can read it.
		attribute{name: azapiTriggers, read: func(Values) string { return "" }, list: true, rules: []rule{{outcome: None}}},
	)
	if base.conversion != nil {
		conversion := *base.conversion
		conversion.attribute = azapiBody + "." + skuNamePath
		t.conversion = &conversion
	}
	return t
}

var parentOfID = regexp.MustCompile(`(?i)^(.*?)(/providers/[^/]+)?/[^/]+/[^/]+$`)

// parentOf returns the resource or group that an id lies under, or "".
func parentOf(id string) string {
	if match := parentOfID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return ""
}

func azapiParent(properties Values) string { return parentOf(properties["id"]) }

// azapiRow watches one ARM path that a row of azurerm's table reads.
func azapiRow(like *attribute, path string) attribute {
	triggered := func(d difference) bool {
		return slices.ContainsFunc(listItems(d.allWanted[azapiTriggers]), func(ref string) bool {
			return within(path, ref)
		})
	}
	// What azurerm would replace is what Azure can't change in place.
	irreversible := func(d difference) bool {
		wished := maps.Clone(d.properties)
		wished[path] = d.wanted
		d.live, d.wanted = like.liveValue(d.properties), like.liveValue(wished)
		return !same(d.live, d.wanted) && like.decide(d, v(4, 74)).dangerous()
	}
	both := func(d difference) bool { return triggered(d) && irreversible(d) }
	irreversibleClass := like.class
	if path == skuNamePath && like.name == replicationAttribute {
		irreversibleClass = ClassCrossZonal
	}
	const replaces = "A change at a path in replace_triggers_refs replaces the resource."
	return attribute{
		name: azapiBody + "." + path, arm: []string{path}, omitted: computed, sticky: true, canonical: asSet, class: like.class,
		rules: []rule{
			{when: both, outcome: Replace, class: irreversibleClass, why: replaces},
			{when: triggered, outcome: Replace, why: replaces},
			{when: hasOpaqueTrigger, outcome: Unknown, why: "replace_triggers_refs holds a query that azdrift cannot follow."},
			{
				when: irreversible, outcome: Update, class: irreversibleClass, why: "The body is sent again, as an update.",
				effect: "Azure probably refuses this change, which fails the apply.",
			},
			{outcome: Update, why: "The body is sent again, as an update."},
		},
	}
}

var plainPath = regexp.MustCompile(`^\w+(\.\w+)*$`)

func hasOpaqueTrigger(d difference) bool {
	return slices.ContainsFunc(listItems(d.allWanted[azapiTriggers]), func(ref string) bool { return !plainPath.MatchString(ref) })
}

// pullOwnTrigger applies replace_triggers_external_values, which replaces the
// resource when it changes from one value to another.
func (s *subject) pullOwnTrigger() {
	s.doubtUnwatchedTriggers()
	setting, set := s.declaration.Settings[azapiOwnTrigger]
	stored := s.instance.Values[azapiOwnTrigger]
	switch {
	case !set || stored == "" || s.declaration.Lifecycle.ignores(azapiOwnTrigger):
	case !setting.Known:
		s.restOnState(setting.Reason, s.declaration.Position)
	case setting.Value != stored:
		f := s.forceReplace(Critical, remedyInspect)
		if f.Summary == "" {
			f.Summary = s.replaceSummary()
		}
		f.note("%s has changed.", azapiOwnTrigger)
	}
}

// doubtUnwatchedTriggers owns up to a path in replace_triggers_refs that no row
// watches in full.
func (s *subject) doubtUnwatchedTriggers() {
	refs := s.instance.Values[azapiTriggers]
	if setting := s.declaration.Settings[azapiTriggers]; setting.Known {
		refs = setting.Value
	}
	for _, ref := range listItems(refs) {
		if s.typ.describing(azapiBody+"."+ref) == nil {
			s.restOnState(azapiTriggers+" names a path that is not watched in full", s.declaration.Position)
		}
	}
}
