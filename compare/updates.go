package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
)

// updates says whether the plan changes an argument in place, or with "" any argument.
func (r *resourceInstance) updates(argument string) (a answer) {
	if r.typ == nil {
		if len(r.causes) > 0 && (argument == "" || slices.ContainsFunc(r.diffs, func(d diff) bool { return d.Attribute == argument })) {
			u := *r.asUpstream()
			u.unsure = r.outcome == Unknown // Its provider may store a value in another spelling.
			return answer{upstream: &u}
		}
		if len(r.causes) > 0 {
			return answer{doubt: "the plan for " + r.address + " is not known", position: r.position}
		}
		return r.inDoubt()
	}
	if !r.resource.Checked || r.declaration.Presence == Undetermined {
		return r.inDoubt()
	}
	if r.isAzapi() {
		return r.azapiUpdates(argument)
	}
	whole := r.wholePlan()
	named := func(path string) bool { return argument == "" || topLevel(path) == argument }
	for _, d := range whole.diffs {
		switch {
		case !named(d.Attribute):
		case d.upstream != nil:
			return answer{upstream: d.upstream.then(d.unknownLink(r.label(), Update))}
		default:
			return answer{upstream: &upstream{chain: []Link{d.link(r.label())}, root: &r.change}}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(whole.doubts)) {
		if named(path) {
			return whole.doubts[path]
		}
	}
	return answer{}
}

// wholePlan is the plan for every argument of a resource.
type wholePlan struct {
	diffs []diff
	// doubts has the arguments that may change unseen.
	doubts map[string]answer
}

func (r *resourceInstance) wholePlan() *wholePlan {
	if r.whole != nil {
		return r.whole
	}
	r.whole = &wholePlan{doubts: map[string]answer{}}
	whole := *r
	if more := r.source.More[Key(r.id)]; more.Status == Found {
		whole.live, whole.unread = more, false
	}
	if r.declaration.Whole {
		whole.typ = r.typ.Whole()
	}
	attributes := whole.all(whole.attributes(whole.live.Properties))
	for i := range attributes {
		whole.markUnknown(&attributes[i])
	}
	planned, _ := whole.worstPlan(attributes, whole.live.Properties, withIgnores)
	for _, d := range planned.Diffs {
		// What the provider makes of an omission inside a block is too often a matter of its own code.
		if a := find(attributes, d); a.Measured && a.omitted && catalog.Block(a.Name) != "" || a.upstream != nil && a.upstream.unsure {
			r.whole.doubts[a.Name] = answer{doubt: "the plan for " + r.address + " is not known", position: r.position}
		} else {
			r.whole.diffs = append(r.whole.diffs, whole.diffOf(attributes, d))
		}
	}
	r.doubtUnseen(&whole, attributes)
	return r.whole
}

// doubtUnseen adds the arguments of whole whose plan azdrift cannot know.
func (r *resourceInstance) doubtUnseen(whole *resourceInstance, attributes []attribute) {
	inAzure := strings.HasPrefix(r.terraformType, "azurerm_")
	unseen := answer{doubt: r.address + " may have changed in Azure in a way that azdrift does not read", position: r.position}
	for i := range attributes {
		switch a := &attributes[i]; {
		case a.ignored && !a.Opaque:
		case a.doubt.doubt != "":
			r.whole.doubts[a.Name] = a.doubt
		case a.basis == BasisState:
			r.whole.doubts[a.Name] = answer{doubt: a.setting.Reason, position: a.position()}
		case r.partlyIgnored(a) != "":
			r.whole.doubts[a.Name] = answer{doubt: r.partlyIgnored(a), position: r.position}
		case inAzure && !a.ignored && !a.Identity && (!a.InAzure() || whole.unread):
			r.whole.doubts[a.Name] = unseen
		}
	}
	if inAzure && whole.typ == r.typ {
		r.whole.doubts[""] = unseen
	}
}
