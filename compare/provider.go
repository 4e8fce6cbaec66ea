package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// unhinted is the oldest release assumed of a state that gives no hint at all.
var unhinted = v(3, 0)

// provider is what is known of the azurerm version that will make the next plan.
type provider struct {
	// exact is zero if the version is in doubt.
	exact  release
	origin string
	// floor is the oldest release that can have written the state. The next run
	// may use any later one.
	floor       release
	constraints version.Constraints
	candidates  map[*Type][]release
}

func newProvider(source *Source) *provider {
	p := &provider{floor: stateFloor(source.State), candidates: map[*Type][]release{}}
	if p.exact = parseRelease(source.ProviderVersion); p.exact != 0 {
		p.origin = "provider_version"
	}
	if source.Config == nil {
		return p
	}
	if locked := parseRelease(source.Config.LockedVersion); locked != 0 {
		p.exact, p.origin = locked, ".terraform.lock.hcl"
	}
	for _, text := range sortedSet(slices.Clone(source.Config.Constraints)) {
		// A constraint that doesn't parse narrows nothing, which errs on the safe side.
		if parsed, err := version.NewConstraint(text); err == nil {
			p.constraints = append(p.constraints, parsed...)
		}
	}
	return p
}

func parseRelease(text string) release {
	parsed, err := version.NewVersion(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	var r release
	for _, segment := range parsed.Segments()[:3] {
		r = r*releaseRadix + release(min(segment, releaseRadix-1))
	}
	return r
}

func stateFloor(state []Instance) release {
	var floor release
	for i := range state {
		t := registry.types[state[i].Type]
		if t == nil {
			continue
		}
		for _, h := range t.hints {
			if h.atLeast > floor && h.matches(&state[i]) {
				floor = h.atLeast
			}
		}
	}
	if floor == 0 {
		return unhinted
	}
	return floor
}

func (h hint) matches(instance *Instance) bool {
	if h.key == "" {
		return instance.SchemaVersion == h.schemaVersion
	}
	_, present := instance.Values[h.key]
	return present != h.dropped && len(instance.Values) > 0
}

var versionInConstraint = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// releases returns, oldest first, a release for each way in which the next plan
// could treat a type.
func (p *provider) releases(t *Type) []release {
	if p.exact != 0 {
		return []release{p.exact}
	}
	if known, found := p.candidates[t]; found {
		return known
	}
	all := append(slices.Clone(t.boundaries), p.floor)
	for _, named := range versionInConstraint.FindAllString(p.constraints.String(), -1) {
		all = append(all, parseRelease(named), parseRelease(named)+1)
	}
	all = sortedSet(all)
	recent := func(r release) bool { return r >= p.floor }
	allowed := filter(all, func(r release) bool { return p.constraints.Check(version.Must(version.NewVersion(r.String()))) })
	chosen := filter(allowed, recent)
	if len(chosen) == 0 {
		chosen = allowed // The configuration asks for a downgrade.
	}
	if len(chosen) == 0 {
		chosen = filter(all, recent) // The constraints contradict each other.
	}
	p.candidates[t] = chosen
	return chosen
}

// describe says which version is assumed, and on what evidence.
func (p *provider) describe(t *Type) string {
	releases := p.releases(t)
	switch {
	case t.base != nil:
		return "azapi, any version"
	case p.exact != 0:
		return "azurerm " + p.exact.String() + ", from " + p.origin
	case len(p.constraints) > 0 && len(releases) == 1:
		return "azurerm " + releases[0].String() + ", from the version constraint"
	case len(p.constraints) > 0:
		return "azurerm " + releases[0].String() + " or later within " + p.constraints.String() + ", from the version constraint and the state"
	}
	return "azurerm " + p.floor.String() + " or later, going by the state"
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
