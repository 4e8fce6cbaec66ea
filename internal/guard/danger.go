package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/ledger"
)

// Lockable reports whether a finding is a destroy that nobody seems to mean, and has a
// place for a lock. An [[ignore]] rule is a standing decision to accept it; an ack is not.
func Lockable(f *compare.Finding) bool {
	return f != nil && f.Severity == compare.Critical && destroys(f) && !f.NoLock && isResource(carrierOf(f)) &&
		(f.Silenced == nil || f.Silenced.By != compare.SilencedByIgnore)
}

func destroys(f *compare.Finding) bool {
	return f.Outcome == compare.Replace || f.Outcome == compare.Delete
}

// Carrier returns the id of the resource on which a resource's lock goes.
func Carrier(r compare.Resource) string { return cmp.Or(r.LockID, r.ID) }

// carrierOf returns the id of the resource on which a finding's lock goes.
func carrierOf(f *compare.Finding) string { return cmp.Or(f.LockID, f.ID) }

// isResource is false for a group, a subscription and a URL.
func isResource(id string) bool {
	return armid.ID(id).Subscription() != "" && armid.ID(id).Type() != ""
}

// keepsLock reports whether a finding keeps a lock in place. It takes less than
// placing one does: a replace that one line of lifecycle holds back is still there.
func keepsLock(f *compare.Finding) bool {
	if f == nil {
		return false
	}
	mild := f.Severity != compare.Critical && (f.Outcome == compare.None || f.Outcome == compare.Update)
	return !mild || slices.ContainsFunc(f.Changes, func(c compare.Change) bool { return c.Outcome == compare.Replace })
}

// withDangers returns the mark with the dangers of some verdicts added to it.
func (m Mark) withDangers(verdicts []*verdict) Mark {
	for _, v := range verdicts {
		if v.finding != nil && ledger.CameFromAzure(v.finding) && !catalog.Of(v.resource.Type, armid.ID(v.resource.ID).Type()).MustRead() {
			m.Read = true
		}
		if v.inside {
			m = m.withContent(v.digest)
		} else {
			m = m.withDanger(v.finding)
		}
	}
	return m.fitted()
}

func (m Mark) withDanger(f *compare.Finding) Mark {
	wanted, listed := compare.Values{}, false
	maps.Copy(wanted, m.Wanted)
	for _, c := range f.Changes {
		if c.Outcome != compare.Replace {
			continue
		}
		if c.Withheld() {
			m.Unlisted = true
			continue
		}
		wanted[c.Attribute], listed = c.Wanted(), true
	}
	m.Wanted, m.Unlisted = wanted, m.Unlisted || !listed || f.Class == compare.ClassLifecycle || len(f.Chain) > 0
	return m
}

func (m Mark) sameDanger(other Mark) bool {
	return m.Unlisted == other.Unlisted && m.Read == other.Read && m.Contents == other.Contents && maps.Equal(m.Wanted, other.Wanted)
}

// missingEvidence says what evidence is missing for a release, or "". That no finding is
// open proves nothing: a refresh-only apply closes one if only state is known.
func (m Mark) missingEvidence(x compare.Explanation, live compare.Live, resolved bool) string {
	if m.Kind == kindConversion {
		return m.missingConversionEvidence(Replication(x), live, resolved)
	}
	if resolved {
		return ""
	}
	if m.Unlisted && x.Resource.Basis != compare.BasisConfig {
		// The resource's own reason can name files that only this machine has.
		return "only the configuration can show that the danger is over, and it is not fully known"
	}
	for _, name := range slices.Sorted(maps.Keys(m.Wanted)) {
		c, found := attributeOf(x, name)
		if !found && x.Resource.Type == catalog.Azapi && x.Resource.Basis == compare.BasisConfig {
			continue // No query is about it any more.
		}
		if backInAzure := found && !c.NotRead && strings.EqualFold(c.Live, m.Wanted[name]); c.Basis != compare.BasisConfig && !backInAzure {
			return "Terraform wanted " + name + " = " + m.Wanted[name] + ", and what the configuration says now is not known"
		}
	}
	return ""
}

// attributeOf returns the attribute with one of these names, or one that is not known.
func attributeOf(x compare.Explanation, names ...string) (c compare.Change, found bool) {
	for _, attribute := range x.Attributes {
		if slices.Contains(names, attribute.Attribute) {
			return attribute.Change, true
		}
	}
	return compare.Change{Attribute: names[0], Basis: compare.BasisState}, false
}
