package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// taint turns whatever was found into the replace that a taint asks for.
func (s *subject) taint() {
	f := s.forceReplace(Warning, remedyUntaint)
	if f.remedy.kind != remedyUntaint {
		f.note("It is also tainted, which replaces it even once the values agree: terraform untaint undoes that.")
		return
	}
	f.Summary = s.replaceSummary() + " It is tainted."
}

// forceReplace records a replace that no attribute causes. A finding that is
// already as bad keeps its own account and steps.
func (s *subject) forceReplace(severity Severity, kind remedyKind) *Finding {
	old := s.finding
	if old != nil && (old.Outcome == Replace || old.Outcome == PlanError && !s.instance.Tainted) {
		if old.Outcome == Replace && severity.Rank() > old.Severity.Rank() {
			old.Severity = severity
		}
		return old
	}
	s.finding = s.newFinding(severity, Replace, ClassLifecycle, kind)
	if old != nil {
		s.finding.Changes = old.Changes
	}
	return s.finding
}

// failCreation turns a replace or a create into the error that the provider
// gives if it can't create what is configured.
func (s *subject) failCreation() {
	if s.typ.uncreatable == nil {
		return
	}
	// Only if every release in doubt refuses: otherwise the worse verdict stands.
	why := s.typ.uncreatable(s.declaration.Settings, s.provider.releases(s.typ)[0])
	if why == "" {
		return
	}
	f := s.finding
	if f.Outcome == Replace {
		f.Severity, f.Summary = Warning, "The next plan fails while planning to destroy and recreate this "+s.typ.noun+"."
	}
	f.Outcome = PlanError
	f.note("The plan fails before anything is applied. %s", why)
}

// applyLifecycle lets the lifecycle block have its say on a destroy.
func (s *subject) applyLifecycle() {
	f, lifecycle := s.finding, &s.declaration.Lifecycle
	switch {
	case s.instance.Deposed != "":
	case lifecycle.PreventDestroy:
		f.Outcome, f.Severity = Blocked, Warning
		when := "The next plan"
		if f.Class == ClassConverting {
			when = "A conversion is under way. Once it ends, the plan"
		}
		f.Summary = when + " fails: it would destroy this " + s.typ.noun + ", and prevent_destroy stops it. " +
			"Nothing in this state can be applied until that is mended."
		f.note("Leave prevent_destroy in place (%s): it is all that keeps the data.", lifecycle.Position)
	case lifecycle.CreateBeforeDestroy && f.Outcome == Replace && !s.planned.changes(nameAttribute):
		f.note("With create_before_destroy and an unchanged name, the apply fails because the name is taken, " +
			"before it deletes anything. Without that setting the data is lost.")
	}
}

func (p *plan) changes(attribute string) bool {
	return slices.ContainsFunc(p.items, func(item planItem) bool {
		return topLevel(item.view.row.name) == attribute
	})
}

// target is an instance that replace_triggered_by can name.
type target struct {
	instance    *Instance
	declaration Declaration
	// subject is nil unless the instance is watched.
	subject *subject
}

// firing says whether a trigger forces a replace.
type firing int

const (
	quiet firing = iota
	inDoubt
	fired
)

// followTriggers applies replace_triggered_by until no more resources fall.
func (e *estate) followTriggers() {
	waiting := filter(e.subjects, func(s *subject) bool {
		return s.declaration.Presence.stays() && len(s.declaration.Lifecycle.ReplaceTriggeredBy) > 0 && s.live.Status == Found && s.instance.Deposed == ""
	})
	for {
		left := filter(waiting, func(s *subject) bool { return !s.pullTriggers() })
		if len(left) == len(waiting) {
			return
		}
		waiting = left
	}
}

func (s *subject) pullTriggers() bool {
	for _, trigger := range s.declaration.Lifecycle.ReplaceTriggeredBy {
		switch s.firing(trigger) {
		case fired:
			f := s.forceReplace(Critical, remedyTrigger)
			if f.remedy.kind == remedyTrigger {
				f.Summary, f.remedy.other = s.replaceSummary(), trigger.Address
			}
			f.note("replace_triggered_by (%s) names %s, which the same apply changes.", trigger.Position, trigger.Address)
			return true
		case inDoubt:
			s.restOnState("replace_triggered_by names "+trigger.Address+", whose plan is not known", trigger.Position)
		case quiet:
		}
	}
	return false
}

func (e *estate) firing(trigger Trigger) firing {
	targets := e.addressIndex()[trigger.Address]
	if len(targets) == 0 {
		// Creating the target fires nothing; a type that isn't read may do anything.
		isNew := func(d Declaration) bool {
			return d.Address == trigger.Address || withoutKey(d.Address) == trigger.Address
		}
		if slices.ContainsFunc(e.config.New, isNew) {
			return quiet
		}
		return inDoubt
	}
	worst := quiet
	for _, t := range targets {
		if t.subject != nil {
			worst = max(worst, t.subject.firingFor(trigger.Attribute))
		} else {
			worst = max(worst, t.firingFor(trigger.Attribute))
		}
	}
	return worst
}

func (s *subject) firingFor(attribute string) firing {
	outcome := s.planned.outcome
	if s.finding != nil && s.finding.Class != ClassConverting {
		outcome = s.finding.Outcome
	}
	watched := slices.Contains(ConfigSchema(s.instance.Type).Paths, attribute)
	switch {
	case !s.resource.Checked || outcome == Unknown:
		return inDoubt
	case oneOf(attribute, "", TagsKey) && s.tagsDrifted():
		return fired
	case outcome != Update && outcome != Replace:
	case attribute == "" || s.planned.changes(attribute), outcome == Replace && attribute == "id":
		return fired
	}
	if attribute == "id" || watched {
		return quiet
	}
	// An attribute that no table watches may still change.
	return inDoubt
}

var noTags = Fingerprint([]byte("{}"))

// tagsDrifted reports that an apply would change the tags, as after a policy
// added one.
func (s *subject) tagsDrifted() bool {
	wanted, known := s.instance.Values[TagsKey]
	if setting := s.declaration.Settings[TagsKey]; setting.Known {
		wanted, known = setting.Value, true
	}
	lifecycle := &s.declaration.Lifecycle
	ignored := lifecycle.IgnoreAll || slices.ContainsFunc(lifecycle.Ignore, func(path string) bool { return strings.HasPrefix(path, TagsKey) })
	return known && s.declaration.Presence.stays() && !ignored && s.live.Status == Found && cmp.Or(wanted, noTags) != cmp.Or(s.live.Properties[TagsKey], noTags)
}

// firingFor judges terraform_data and null_resource by their fingerprints.
func (t target) firingFor(attribute string) firing {
	schema := ConfigSchema(t.instance.Type)
	if !t.declaration.Presence.stays() {
		return quiet
	}
	if len(schema.Opaque) == 0 || t.declaration.Presence == Undetermined {
		return inDoubt
	}
	// A replace makes these unknown; "" is the whole resource.
	byReplace := oneOf(attribute, "", "id", "output")
	if t.instance.Tainted && byReplace {
		return fired
	}
	worst := quiet
	if len(t.declaration.Lifecycle.ReplaceTriggeredBy) > 0 {
		worst = inDoubt
	}
	for _, name := range schema.Opaque {
		inPlace := name == "input"
		bears := attribute == name || byReplace && (!inPlace || attribute != "id")
		setting, set := t.declaration.Settings[name]
		switch {
		case !bears || t.declaration.Lifecycle.ignores(name):
		case set && !setting.Known:
			worst = inDoubt
		case setting.Value != t.instance.Values[name]:
			return fired
		}
	}
	return worst
}

// addressIndex finds instances by their address, with or without its last key.
func (e *estate) addressIndex() map[string][]target {
	if e.addresses != nil {
		return e.addresses
	}
	e.addresses = map[string][]target{}
	subjects := map[*Instance]*subject{}
	for _, s := range e.subjects {
		subjects[s.instance] = s
	}
	for i := range e.source.State {
		instance := &e.source.State[i]
		if instance.Deposed != "" || ConfigSchema(instance.Type) == nil {
			continue
		}
		t := target{instance, e.declarationOf(instance), subjects[instance]}
		for _, address := range sortedSet([]string{t.declaration.Address, withoutKey(t.declaration.Address)}) {
			e.addresses[address] = append(e.addresses[address], t)
		}
	}
	return e.addresses
}

func withoutKey(address string) string { return lastKey.ReplaceAllString(address, "") }

var lastKey = regexp.MustCompile(`\[(\d+|"([^"\\]|\\.)*")\]$`)
