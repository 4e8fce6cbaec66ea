package azapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
)

// Resource is what the provider plans from. Any document may be nil.
type Resource struct {
	// State is nil for a resource that an import or a moved block brings in. Config is nil
	// if it is not known, and state then stands in for it, as it does for each [Unknown].
	State, Private, Config *Document
	// Live is nil if the whole body was not read.
	Live *Document
	// Watched has live values by dotted path, as [Text] spells them. They outrank Live.
	// Wanted does the same for the configuration's body.
	Watched, Wanted map[string]string
	// ReadOnly are the dotted paths that no body can set.
	ReadOnly []string
	// Unignored sets aside ignore_changes and ignore_body_changes.
	Unignored bool
}

// Effect is what a change in the body does.
type Effect int

// The effects. The zero value is no change.
const (
	Updates Effect = iota + 1
	// MayReplace depends on something that was not read.
	MayReplace
	Replaces
)

// Plan is what becomes of a resource.
type Plan struct {
	// Stored, Live and Wanted are the body in state, in Azure, and as it would be sent.
	Stored, Live, Wanted Value
	// Changes is by dotted path, and has only what the provider plans.
	Changes map[string]Effect
	// Updated names the arguments that change, and Unknown the dotted paths, from the
	// argument on, that could not be evaluated.
	Updated, Unknown []string
	// ExternalChange means that replace_triggers_external_values goes from one value to another.
	// ExternalIgnored means that ignore_changes covers some of it.
	ExternalChange, ExternalIgnored bool
	// IgnoredInBody is ignore_body_changes.
	IgnoredInBody []string
	// TooLarge means that some query was not run.
	TooLarge bool

	queries queries
	before  Value
}

// Plan refreshes the resource, and plans it.
func (r Resource) Plan() *Plan {
	var stored Value = Object{}
	if r.State != nil {
		stored = bodyOf(r.State.Arguments)
	}
	if r.Live != nil {
		return r.plan(stored, bodyOf(r.Live.Arguments))
	}
	// State stands for Azure, which may or may not have what only the configuration sets.
	ahead := stored
	if r.Config != nil {
		ahead = merged(filled(bodyOf(r.Config.Arguments), nil), stored)
	}
	if r.State == nil {
		return r.plan(stored, ahead)
	}
	p := r.plan(stored, stored)
	if p.fires() && !r.plan(stored, ahead).fires() {
		for path, effect := range p.Changes {
			p.Changes[path] = min(effect, MayReplace)
		}
	}
	return p
}

// fires reports whether a query replaces the resource, or may.
func (p *Plan) fires() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Changes)), func(e Effect) bool { return e > Updates })
}

func bodyOf(arguments Object) Value {
	if arguments[Body] == nil {
		return Object{}
	}
	return arguments[Body]
}

func (r Resource) plan(stored, live Value) *Plan {
	state, config := r.sides()
	p := &Plan{Stored: stored, Changes: map[string]Effect{}}
	for _, path := range unknowns(config.Arguments) {
		p.Unknown = append(p.Unknown, path.String())
	}
	wanted := asObject(filled(config.Arguments, state))
	p.Live = overlaid(live, r.Watched, bodyOf(wanted), r.Live == nil)
	if len(r.Wanted) > 0 {
		wanted[Body] = overlaid(bodyOf(wanted), r.Wanted, stored, true)
	}
	if r.Unignored {
		delete(wanted, IgnoreBodyChanges)
		delete(state, IgnoreBodyChanges)
		config.Ignored = nil
	}
	prior := r.refreshed(state, p.Live)
	wanted = ignoring(wanted, prior, config.Ignored)
	p.before, p.queries, p.IgnoredInBody = prior[Body], parse(texts(wanted[Refs])), texts(wanted[IgnoreBodyChanges])
	p.Wanted = keeping(bodyOf(wanted), p.before, p.IgnoredInBody)
	p.TooLarge = slices.ContainsFunc(p.queries, query.tooLarge)
	p.ExternalChange = prior[ExternalValues] != nil && wanted[ExternalValues] != nil && !equal(prior[ExternalValues], wanted[ExternalValues])
	p.ExternalIgnored = slices.ContainsFunc(config.Ignored, func(entry Ignored) bool { return len(entry.Path) > 1 && entry.Path[0] == ExternalValues })

	// A body that already is what Azure and state have between them is no change, nor is its API version.
	strict := readerOf(wanted)
	strict.ignoreMissing = false
	if !config.PlansNoOps && equal(strict.read(p.Wanted, merged(p.Live, p.before), nil), p.Wanted) {
		wanted[Body], wanted[catalog.AzapiType] = p.before, prior[catalog.AzapiType]
	} else {
		wanted[Body] = p.Wanted
		p.findChanges(r.State == nil)
	}
	p.findUpdates(prior, wanted)
	return p
}

// sides returns the arguments in state, with the write-only ones, and the configuration.
func (r Resource) sides() (state Object, config Document) {
	if state = (Object{}); r.State != nil {
		maps.Copy(state, r.State.Arguments)
	}
	if r.Private != nil {
		maps.Copy(state, r.Private.Arguments)
	}
	if r.Config == nil {
		return state, Document{Arguments: maps.Clone(state)}
	}
	if config = *r.Config; r.Private == nil && r.State != nil {
		// Only raw state has the private data.
		state[IgnoreBodyChanges] = filled(config.Arguments[IgnoreBodyChanges], nil)
		if config.Arguments[sensitiveBody] != nil && config.Arguments[sensitiveVersion] == nil {
			config.Arguments = asObject(with(config.Arguments, Path{sensitiveBody}, Unknown, true))
		}
	}
	return state, config
}

// filled replaces each [Unknown] with what another value has in its place, or drops it.
func filled(value, other Value) Value {
	value = clone(value)
	for _, path := range unknowns(value) {
		known, found := get(other, path)
		value = with(value, path, known, found)
	}
	return value
}

// maxBlamed bounds the changes that are tried one by one.
const maxBlamed = 200

// findChanges lists the changes to the body, and blames some if a query fires.
func (p *Plan) findChanges(adopted bool) {
	changes := differences(p.before, p.Wanted, nil)
	var blamed []Path
	if p.queries.differ(p.before, p.Wanted) {
		suspects := slices.DeleteFunc(slices.Clone(changes), func(path Path) bool { return !p.queries.read(path.String()) })
		blamed = slices.DeleteFunc(slices.Clone(suspects), func(path Path) bool {
			value, present := get(p.Wanted, path)
			return len(suspects) <= maxBlamed && !p.queries.differ(p.before, with(p.before, path, value, present))
		})
		if len(blamed) == 0 {
			blamed = suspects
		}
		if len(blamed) == 0 {
			blamed = []Path{nil} // A null has come or gone.
		}
	}
	for _, path := range changes {
		p.record(path, Updates)
	}
	// A query that is new to the resource may look into what state kept as a digest.
	unreadable := leaves(p.before, func(leaf Value, path Path) bool {
		text, _ := leaf.(string)
		return isConcealed(text) && p.queries.lookInto(path.String())
	})
	for _, path := range changes {
		if len(unreadable) > 0 && p.queries.read(path.String()) {
			p.record(path, MayReplace)
		}
	}
	for _, path := range blamed {
		// What Azure reports beside the configured members may be read-only, and then is not in state.
		_, configured := get(p.Wanted, path)
		_, hasSiblings := get(p.Wanted, path[:max(len(path)-1, 0)])
		if dotted := path.String(); len(unreadable) > 0 || adopted && !configured && hasSiblings && !p.queries.name(dotted) && !catalog.HarmlessInBody(dotted) {
			p.record(path, MayReplace)
		} else {
			p.record(path, Replaces)
		}
	}
}

// record files a change under its dotted path, or under those inside a list that can be shown.
func (p *Plan) record(path Path, effect Effect) {
	inside, _ := get(p.Wanted, path)
	found := false
	for _, dotted := range dottedLeaves(inside, path) {
		if catalog.HarmlessInBody(dotted) && Text(p.before, dotted) != Text(p.Wanted, dotted) {
			p.Changes[dotted], found = max(p.Changes[dotted], effect), true
		}
	}
	if dotted := path.String(); !found {
		p.Changes[dotted] = max(p.Changes[dotted], effect)
	}
}

func dottedLeaves(value Value, at Path) (all []string) {
	mapLeaves(value, at, func(_ Value, path Path) Value {
		all = append(all, path.String())
		return nil
	})
	slices.Sort(all)
	return slices.Compact(all)
}

func (p *Plan) findUpdates(prior, wanted Object) {
	if inBody := asObject(wanted[Body])[catalog.Tags]; inBody != nil || slices.Contains(p.IgnoredInBody, catalog.Tags) {
		wanted[catalog.Tags] = prior[catalog.Tags] // A change is one of the body.
	}
	if wanted[sensitiveVersion] != nil {
		wanted[sensitiveBody] = prior[sensitiveBody]
	}
	defaults := Object{ignoreCasing: "false", ignoreMissing: "true", ignoreNull: "false", validation: "true"}
	for _, name := range Arguments {
		before, after := prior[name], wanted[name]
		if name == IgnoreBodyChanges {
			before, after = strings.Join(slices.Sorted(slices.Values(texts(before))), ","), strings.Join(slices.Sorted(slices.Values(texts(after))), ",")
		}
		if !equal(before, after) && (before != nil || after != defaults[name]) && (after != nil || before != defaults[name]) {
			p.Updated = append(p.Updated, name)
		}
	}
}

// Reads reports whether a query may read a dotted path of the body.
func (p *Plan) Reads(path string) bool { return p.queries.read(path) }

// Names reports whether a query spells out each key of a dotted path.
func (p *Plan) Names(path string) bool { return p.queries.name(path) }

// Triggering lists the dotted paths that a query spells out or fires for.
func (p *Plan) Triggering() []string {
	paths := slices.DeleteFunc(dottedLeaves(p.Wanted, nil), func(path string) bool { return !p.Names(path) })
	for path, effect := range p.Changes {
		if effect > Updates {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Precarious reports whether any further change to the body would replace the resource.
func (p *Plan) Precarious() bool { return len(p.Changes) == 0 && p.queries.differ(p.before, p.Wanted) }

// Lacks reports whether the live body is without a value that state has and a query
// reads. A list can leave out what a GET has.
func (r Resource) Lacks() bool {
	if r.State == nil || r.Live == nil {
		return false
	}
	all := parse(slices.Concat(r.State.Queries(), r.Config.Queries()))
	return len(leaves(bodyOf(r.State.Arguments), func(leaf Value, path Path) bool {
		dotted := path.String()
		return !isZero(leaf) && all.read(dotted) && Text(bodyOf(r.Live.Arguments), dotted) == ""
	})) > 0
}
