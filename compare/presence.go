package compare

import (
	"cmp"
	"regexp"
	"strings"
)

// Findings about whether a resource is there at all, rather than about its
// attributes.

func (s *subject) deleted() *Finding {
	f := s.newFinding(Critical, Create, ClassDeleted, remedyRecover)
	f.Summary = strings.TrimSpace(s.typ.recovery + " This " + s.typ.noun + " is gone from Azure, and the next apply creates an empty one.")
	if s.instance.vanished {
		f.note("State has dropped it, but the configuration still declares it.")
	}
	if s.probablyMoved() {
		f.Class, f.remedy.kind, f.remedy.other = ClassMoved, remedyFollowMove, s.live.MovedTo
		f.Summary = "This " + s.typ.noun + " was probably moved to the resource group " + idSegment(s.live.MovedTo, "resourceGroups") +
			". The next apply loses track of it and tries to create an empty one in the old group."
		f.note("Its new id is %s", s.live.MovedTo)
		if s.typ.recovery != "" {
			f.note("If that is another %s of the same name, this one was deleted. %s", s.typ.noun, s.typ.recovery)
		}
	}
	return f
}

// probablyMoved holds for a namesake in another group, unless that is known to
// be a different resource.
func (s *subject) probablyMoved() bool {
	if s.live.MovedTo == "" {
		return false
	}
	if _, managed := s.source.Live[Key(s.live.MovedTo)]; managed {
		return false
	}
	created := s.live.Properties[s.typ.created]
	return created == "" || s.seen.Created == "" || sameInstant(created, s.seen.Created)
}

func (s *subject) forgotten() *Finding {
	f := s.newFinding(Info, None, ClassRemoved, remedyNone)
	f.Summary = "A removed block makes Terraform forget this " + s.typ.noun + ". It stays in Azure, and azdrift stops watching it."
	return f
}

func (s *subject) deposed() *Finding {
	f := s.newFinding(Warning, Delete, ClassLifecycle, remedyDeposed)
	f.Summary = "The next apply destroys this " + s.typ.noun + " with its data: a replacement that did not finish left it deposed."
	s.guardSharedID(f)
	return f
}

func (s *subject) removed() *Finding {
	f := s.newFinding(Warning, Delete, ClassRemoved, remedyRemoved)
	f.Summary = "The next apply destroys this " + s.typ.noun + " with its data: the configuration no longer declares it."
	f.noteDefaults(s.declaration.Defaults)
	if s.guardSharedID(f) {
		return f
	}
	claimant := s.claimant()
	if claimant == "" {
		return f
	}
	if len(s.declaration.Defaults) == 0 {
		f.Severity = Critical
	}
	s.explainClaim(f, claimant)
	return f
}

// guardSharedID catches the delete of an object that another address still
// manages, as after an import that was meant as a move.
func (s *subject) guardSharedID(f *Finding) bool {
	keeper := s.claimIndex()[Key(s.instance.ID)]
	if keeper == "" {
		return false
	}
	f.Severity, f.remedy.kind = Critical, remedyForgetTwin
	if s.instance.Deposed != "" {
		f.remedy.kind = remedyDeposedTwin
	}
	f.note("%s manages the same %s, and loses it too.", keeper, s.typ.noun)
	return true
}

// explainRename adds what is known about a replace that changes what the
// resource is called.
func (s *subject) explainRename(f *Finding) {
	f.remedy.kind = remedyKeepName
	if claimant := s.claimant(); claimant != "" {
		s.explainClaim(f, claimant)
		return
	}
	// The instance takes a sibling's name, and its own is really gone.
	name := s.declaration.Settings[nameAttribute]
	if holder := s.claimIndex()[heldName(s.instance.Type, name.Value)]; name.Known && shifted(s.declaration.Address, holder) {
		f.Class, f.remedy.kind = ClassIndexShift, remedyIndexShift
		f.note("A count list has shifted: this index now has the name of %s, and its own name is no longer declared.", holder)
	}
}

func (s *subject) explainClaim(f *Finding, claimant string) {
	if shifted(s.declaration.Address, claimant) {
		f.Class, f.remedy.kind = ClassIndexShift, remedyIndexShift
		f.note("A count list has shifted: this %s is now declared as %s.", s.typ.noun, claimant)
		return
	}
	f.Class = ClassRenamed
	f.note("The same name is declared at %s, and no moved block links the two.", claimant)
	if f.Outcome == Delete {
		f.remedy.kind, f.remedy.other, f.remedy.wholeModule = remedyMovedBlock, claimant, s.moduleRenamed(claimant)
	}
}

// moduleOf returns the module that an address of some type is in, or "".
func moduleOf(address, terraformType string) string {
	return address[:max(strings.LastIndex(address, "."+terraformType+"."), 0)]
}

// moduleRenamed reports that only the module differs between this instance's
// address and another, and that nothing is declared in the old one any more.
func (s *subject) moduleRenamed(other string) bool {
	from, to := moduleOf(s.instance.Address, s.instance.Type), moduleOf(other, s.instance.Type)
	if from == "" || to == "" || s.instance.Address[len(from):] != other[len(to):] {
		return false
	}
	for address, d := range s.config.Declarations {
		stays := d.Presence != Removed && strings.HasPrefix(address, from+".")
		if stays || strings.HasPrefix(address, to+".") {
			return false
		}
	}
	return true
}

// shifted reports whether two addresses are count instances of one block.
func shifted(a, b string) bool {
	return a != b && b != "" && withoutIndexes(a) == withoutIndexes(b)
}

var countIndex = regexp.MustCompile(`\[\d+\]`)

func withoutIndexes(address string) string { return countIndex.ReplaceAllString(address, "[]") }

// claimant returns the address that the configuration now gives this
// resource's name to, if another one.
func (s *subject) claimant() string {
	s.claimIndex()
	for _, d := range s.claimants[wantedName(s.instance.Type, s.instance.Values[azapiARMType], s.instance.Values[nameAttribute])] {
		if d.Address != s.declaration.Address && !s.livesApartFrom(d) {
			return d.Address
		}
	}
	return ""
}

// livesApartFrom reports that a namesake is known to be in another group or server.
func (s *subject) livesApartFrom(d Declaration) bool {
	for _, name := range []string{groupAttribute, serverIDAttribute, serverNameAttribute} {
		if setting, held := d.Settings[name], s.instance.Values[name]; setting.Known && held != "" && !same(setting.Value, held) {
			return true
		}
	}
	return false
}

// wantedName goes by the ARM type, which azurerm and azapi_resource share.
func wantedName(terraformType, azapiARM, name string) string {
	kind, _, _ := strings.Cut(azapiARM, "@")
	if t := registry.types[terraformType]; t != nil {
		kind = t.arm
	}
	return "wanted " + Key(cmp.Or(kind, terraformType)) + " " + Key(name)
}

func (d *Declaration) wantedName() string {
	return wantedName(d.Type, d.Settings[azapiARMType].Value, d.Settings[nameAttribute].Value)
}

func heldName(terraformType, name string) string { return "held " + terraformType + " " + Key(name) }

// claimIndex maps to an address: the id of each object that stays managed, and
// the name that each one holds in state. It also lists who newly wants each name.
func (e *estate) claimIndex() map[string]string {
	if e.claims != nil {
		return e.claims
	}
	e.claims, e.claimants = map[string]string{}, map[string][]Declaration{}
	want := func(d Declaration, held string) {
		if name := d.Settings[nameAttribute]; name.Known && !same(name.Value, held) {
			e.claimants[d.wantedName()] = append(e.claimants[d.wantedName()], d)
		}
	}
	for _, s := range e.subjects {
		if s.instance.Deposed != "" {
			continue
		}
		held := s.instance.Values[nameAttribute]
		e.claims[heldName(s.instance.Type, held)] = s.declaration.Address
		if s.declaration.Presence.stays() {
			e.claims[Key(s.instance.ID)] = s.declaration.Address
			want(s.declaration, held)
		}
	}
	if e.config != nil {
		for _, d := range e.config.New {
			want(d, "")
		}
	}
	return e.claims
}
