package catalog

import (
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"
)

// unhinted is the oldest release assumed of a state that gives no hint at all.
var unhinted = v(3, 0)

// versionHint says that a state with a key, or else with a schema version, was written
// by a provider of at least some version.
type versionHint struct {
	key string
	// dropped turns the test around: the hint is that the key is missing.
	dropped       bool
	schemaVersion int
	atLeast       Release
}

func (h versionHint) matches(schemaVersion int, values Values) bool {
	if h.key == "" {
		return schemaVersion == h.schemaVersion
	}
	_, present := values[h.key]
	return present != h.dropped && len(values) > 0
}

// Provider is what is known of the azurerm version that will make the next plan.
// Tell it all there is before asking for releases.
type Provider struct {
	// exact is zero if the version is in doubt.
	exact  Release
	origin string
	// hinted is the oldest release that can have written the state. The next run
	// may use any later one.
	hinted      Release
	constraints version.Constraints
	candidates  map[*Type][]Release
}

// Pin settles the version, if text is one. Origin says who says so.
func (p *Provider) Pin(text, origin string) {
	if exact := parseRelease(text); exact != 0 {
		p.exact, p.origin = exact, origin
	}
}

// Constrain narrows the version. A constraint that doesn't parse narrows nothing,
// which errs on the safe side.
func (p *Provider) Constrain(constraints []string) {
	for _, text := range sortedSet(slices.Clone(constraints)) {
		if parsed, err := version.NewConstraint(text); err == nil {
			p.constraints = append(p.constraints, parsed...)
		}
	}
}

// Wrote takes the hints in an object that the provider wrote to state.
func (p *Provider) Wrote(t *Type, schemaVersion int, values Values) {
	for _, h := range t.Hints {
		if h.atLeast > p.hinted && h.matches(schemaVersion, values) {
			p.hinted = h.atLeast
		}
	}
}

func (p *Provider) floor() Release {
	if p.hinted == 0 {
		return unhinted
	}
	return p.hinted
}

var versionInConstraint = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// Releases returns, oldest first, a release for each way in which the next plan
// could treat a type.
func (p *Provider) Releases(t *Type) []Release {
	if p.exact != 0 {
		return []Release{p.exact}
	}
	if known, found := p.candidates[t]; found {
		return known
	}
	all := append(slices.Clone(t.boundaries), p.floor())
	for _, named := range versionInConstraint.FindAllString(p.constraints.String(), -1) {
		all = append(all, parseRelease(named), parseRelease(named)+1)
	}
	all = sortedSet(all)
	tooOld := func(r Release) bool { return r < p.floor() }
	allowed := slices.DeleteFunc(slices.Clone(all), func(r Release) bool {
		return !p.constraints.Check(version.Must(version.NewVersion(r.String())))
	})
	chosen := slices.DeleteFunc(slices.Clone(allowed), tooOld)
	if len(chosen) == 0 {
		chosen = allowed // The configuration asks for a downgrade.
	}
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(all, tooOld) // The constraints contradict each other.
	}
	if p.candidates == nil {
		p.candidates = map[*Type][]Release{}
	}
	p.candidates[t] = chosen
	return chosen
}

// Describe says which version is assumed, and on what evidence.
func (p *Provider) Describe(t *Type) string {
	releases := p.Releases(t)
	switch {
	case t.Base != nil:
		return "azapi, as 2.12.0 plans it"
	case p.exact != 0:
		return "azurerm " + p.exact.String() + ", from " + p.origin
	case len(p.constraints) > 0 && len(releases) == 1:
		return "azurerm " + releases[0].String() + ", from the version constraint"
	case len(p.constraints) > 0:
		return "azurerm " + releases[0].String() + " or later within " + p.constraints.String() + ", from the version constraint and the state"
	}
	return "azurerm " + p.floor().String() + " or later, going by the state"
}
