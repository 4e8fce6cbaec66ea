package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
)

// drift is an attribute that the configuration should take from Azure.
type drift struct {
	compare.Attribute
	form     compare.Form
	source   *source
	resource *compare.Explanation

	// location is where it was fixed, and refusal why it was not.
	location *location
	refusal  string
	// rejected has the edits that were tried for it in vain. gaveUp means that no other will be.
	rejected map[editKey]bool
	gaveUp   bool
}

func (d *drift) address() string { return d.resource.Resource.Address }

func (d *drift) name() string { return d.Change.Attribute }

func (d *drift) setting(e evaluation) compare.Setting {
	return e.declarations[d.address()].Settings[d.name()]
}

func (d *drift) isFixed(e evaluation) bool {
	declaration := e.declarations[d.address()]
	setting, set := declaration.Settings[d.name()]
	if !set {
		return d.Live == "" && declaration.Presence == compare.Declared
	}
	return setting.Known && (setting.Value == d.Live || !d.inCaseOnly() && strings.EqualFold(setting.Value, d.Live))
}

// inCaseOnly says that the letter case is what replaces the resource.
func (d *drift) inCaseOnly() bool {
	return d.Outcome == compare.Replace && d.Config != d.Live && strings.EqualFold(d.Config, d.Live)
}

// describe says what differs.
func (d *drift) describe() string {
	configured := cmp.Or(d.Config, "not set")
	if d.Basis == compare.BasisState {
		configured = "not known"
	} else if d.Omitted && d.Config != "" {
		configured += " by default"
	}
	where := "Azure"
	if d.NotRead {
		where = "state"
	}
	return fmt.Sprintf("%s is %s in the configuration and %s in %s.", d.name(), configured, cmp.Or(d.Live, "not set"), where)
}

// editedSinceApply says that the configuration is not what state last saw.
func (d *drift) editedSinceApply() bool { return !strings.EqualFold(d.Config, d.State) }

// awaitsConversion says that the code asks for zone redundancy that neither state
// nor Azure has seen, and that ignore_changes holds the wish back.
func (d *drift) awaitsConversion() bool {
	return d.Ignored && d.editedSinceApply() && strings.HasSuffix(d.Config, "ZRS") && !strings.HasSuffix(d.Live, "ZRS")
}

// triage sorts a source's differences into those to fix and those to leave.
func (p *fixer) triage(s *source) []*drift {
	var drifts []*drift
	for _, x := range s.explain() {
		if x.Finding == nil {
			continue
		}
		if reason := whyNotEditable(&x); reason != "" {
			p.remark(&p.Left, x.Resource, reason)
			continue
		}
		var admitted, refused []*drift
		for _, attribute := range x.Attributes {
			switch d := (&drift{Attribute: attribute, form: x.Form(attribute), source: s, resource: &x, rejected: map[editKey]bool{}}); {
			case p.admit(d):
				admitted = append(admitted, d)
			case d.Outcome == compare.Replace && !d.Ignored && !d.AfterApply():
				refused = append(refused, d)
			}
		}
		for _, d := range admitted {
			if i := slices.IndexFunc(refused, d.goesWith); i >= 0 {
				p.remark(&p.Left, x.Resource, d.describe(), "It may be valid only together with "+refused[i].name()+", which is left too.")
				continue
			}
			s.drifts[usage{d.address(), d.name()}], drifts = d, append(drifts, d)
		}
	}
	return drifts
}

// goesWith says that an edit without the other could leave code that the provider refuses.
func (d *drift) goesWith(other *drift) bool {
	block, _, nested := strings.Cut(d.name(), ".")
	return d.NotRead || nested && other.name() == block+".#"
}

// whyNotEditable says why none of a resource's attributes may be edited, or returns "".
func whyNotEditable(x *compare.Explanation) string {
	if x.Resource.Converting {
		return "A conversion is, or may be, under way. Run fix again once Azure shows the new value; azdrift scan says how to apply safely until then."
	}
	for _, a := range x.Attributes {
		if a.Outcome != compare.None && !a.Ignored && !a.AfterApply() && x.Form(a).Identity {
			return a.Attribute + " differs, which comes from an edit to the code or from instances that shifted, not from Azure. azdrift scan has the steps."
		}
	}
	return ""
}

// admit says whether a drift is one to fix, and accounts for it if it is not.
func (p *fixer) admit(d *drift) bool {
	r := d.resource.Resource
	setting := d.setting(d.source.evaluation)
	reason := d.whyNotShown(setting)
	switch {
	case d.Outcome == compare.None, d.Ignored && !d.form.Stopgap:
		return false
	case d.name() == catalog.AzapiExternalValues:
		return false // It takes two applies, for which the finding has the steps.
	case d.AfterApply():
		return false // An edit of what it comes from may end that.
	case d.Basis == compare.BasisState && d.source.onlyDefaultsInDoubt(d.resource.Finding):
		return false
	case reason != "":
	case d.Outcome != compare.Unknown && strings.EqualFold(d.Config, d.Live) && !d.inCaseOnly():
		return false // The plan fails on it, but for another attribute's sake.
	case d.Outcome == compare.Update && !d.Ignored && d.editedSinceApply():
		list := &p.Notes
		if d.resource.Finding.Severity == compare.Critical {
			list = &p.Left
		}
		p.remark(list, r, d.describe(), "State does not have the configured value, so this looks like an edit that waits to be applied in place. "+
			"If Azure's value is the right one, set it by hand"+at(d.Position)+".")
		return false
	case d.awaitsConversion() && !p.named(r):
		p.remark(&p.Notes, r, d.describe(), "Under ignore_changes that is safe, and it looks like the preparation for a conversion. "+
			"Name the address to take it back.")
		return false
	default:
		if reason = p.obstacle(d, setting); reason == "" {
			return true
		}
	}
	p.remark(&p.Left, r, d.describe(), reason)
	return false
}

// whyNotShown says why a diff cannot have the values, or returns "".
func (d *drift) whyNotShown(setting compare.Setting) string {
	switch {
	case d.Basis == compare.BasisState:
		return "Its value could not be worked out: " + d.Reason + "."
	case setting.Sensitive || d.Sensitive():
		return "The value is sensitive, and a diff would show it."
	case d.Withheld() && !setting.Borrowed && !setting.Withheld || d.LiveWithheld():
		return "A value may be a secret, so azdrift does not keep it. Set it by hand" + at(d.Position) + "."
	}
	return ""
}

// obstacle says why a drift that should be fixed cannot be, or returns "".
func (p *fixer) obstacle(d *drift, setting compare.Setting) string {
	r := d.resource.Resource
	switch {
	case setting.Borrowed:
		return "The value depends on " + borrowedFrom(setting) + ", which is read from a state or from Azure. Change it there, or write the value in its place."
	case d.source.declarations[r.Address].Presence != compare.Declared:
		return "Whether the instance is still declared is not known: " + r.Reason + "."
	case d.Outcome == compare.Unknown:
		return "azdrift has no rule for this value, so it cannot tell whether the provider accepts it."
	case d.form.OnlyIgnorable:
		return "The provider does not accept the resource without it. Put " + strings.TrimSuffix(d.name(), ".#") + " in ignore_changes."
	case d.form.Structural:
		return "That takes adding, removing or rearranging blocks or arguments, whose other settings azdrift does not read."
	case len(setting.Defaults) > 0 && p.doubtsDefault(d):
		return defaultInDoubt(strings.Join(setting.Defaults, " and "))
	}
	return ""
}

func borrowedFrom(setting compare.Setting) string {
	var names []string
	for _, reference := range setting.References {
		if reference.Computed {
			names = append(names, strings.TrimSuffix(reference.Address+"."+reference.Attribute, "."))
		}
	}
	return cmp.Or(someOf(names), "another resource")
}

// doubtsDefault says that nothing shows that a default was ever applied.
func (p *fixer) doubtsDefault(d *drift) bool {
	backed := d.resource.Finding.Severity == compare.Critical && !d.Omitted
	return d.editedSinceApply() && !backed && !p.named(d.resource.Resource)
}

func defaultInDoubt(variables string) string {
	return "The value comes from the default of " + variables + ", which state does not show, so a pipeline may override it. " +
		"Pass the real value with --var-file, or name the address to edit it anyway."
}

// onlyDefaultsInDoubt reports whether a finding depends on defaults that state
// contradicts, and on nothing else. A critical one must have been edited just now.
func (s *source) onlyDefaultsInDoubt(f *compare.Finding) bool {
	return len(f.Changes) > 0 && f.Class != compare.ClassLifecycle && !slices.ContainsFunc(f.Changes, func(c compare.Change) bool {
		edited := s.drifts[usage{f.Address, c.Attribute}] != nil
		return c.Basis != compare.BasisState || !s.declarations[f.Address].Settings[c.Attribute].Known || f.Severity == compare.Critical && !edited
	})
}
