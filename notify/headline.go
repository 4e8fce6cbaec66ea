package notify

import (
	"maps"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// frame returns the parts of a message that are the same in every layout.
func frame(d Digest) message {
	t := count(d.Items, d.Notices)
	m := message{
		byline:  plaintext.Join(separator, "azdrift", d.Time.UTC().Format("2 Jan 2006 15:04 UTC"), t.String()),
		caution: caution(d, t),
	}
	m.tone, m.title = headline(d, t)
	if d.Test {
		m.tone, m.title = toneNeutral, "Test message: nothing here is real"
	}
	return m
}

// headline names the worst news. It never says that all is well: a digest
// holds only what is due.
func headline(d Digest, t tally) (tone, string) {
	var worstNotice compare.Severity
	if len(d.Notices) > 0 {
		worstNotice = d.Notices[0].Severity
	}
	switch {
	case t.Critical > 0 && d.Items[0].Event == EventReminder:
		return toneCritical, "Data still at risk in " + counted(t.Critical, "Azure resource", "Azure resources")
	case t.Critical > 0:
		return toneCritical, "Data at risk in " + counted(t.Critical, "Azure resource", "Azure resources")
	case worstNotice == compare.Critical:
		return toneCritical, noticesTitle(d.Notices)
	case t.Warning > 0:
		return toneWarning, counted(t.Warning, "Azure resource needs", "Azure resources need") + " a look before the next apply"
	case worstNotice == compare.Warning:
		return toneWarning, noticesTitle(d.Notices)
	case t.downgraded > 0:
		return toneWarning, counted(t.downgraded, "finding is", "findings are") + " no longer critical, but still open"
	case t.Info > 0:
		return toneNeutral, counted(t.Info, "finding", "findings") + " worth knowing"
	case t.Resolved > 0:
		return toneGood, counted(t.Resolved, "finding", "findings") + " resolved"
	}
	return toneNeutral, noticesTitle(d.Notices)
}

func caution(d Digest, t tally) string {
	var elsewhere string
	if n := d.OpenCritical - t.Critical; n > 0 {
		elsewhere = counted(n, "other critical finding is", "other critical findings are") + " still open."
	}
	if t.Critical == 0 {
		if elsewhere == "" {
			return ""
		}
		return "Keep auto-apply paused: " + elsewhere
	}
	sources := map[string]bool{}
	unlocked := 0
	for _, item := range d.Items[:t.Critical] {
		sources[item.Finding.Source] = true
		if unprotected(item.Finding) {
			unlocked++
		}
	}
	var locks string
	switch {
	case t.Critical > 1 && unlocked == t.Critical:
		locks = "None of these resources has a known lock."
	case t.Critical > 1 && unlocked > 0:
		locks = counted(unlocked, "of these resources has", "of these resources have") + " no known lock."
	}
	pause := plaintext.Join(" for ", "Pause auto-apply", names(slices.Sorted(maps.Keys(sources)), 5, maxNameBytes))
	return plaintext.Join(" ", pause+". Read every plan before approving it.", locks, elsewhere)
}
