package guard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

const diskType = "Microsoft.Compute/disks"

const beyondLocks = "No lock can save it: Terraform deletes it through the data plane."

func inDataPlane(r compare.Resource) bool {
	t := catalog.Of(r.Type, "")
	return catalog.IsURL(r.ID) || t != nil && t.DataPlane
}

// Carrier returns the id of the resource on which a resource's lock goes.
func Carrier(r compare.Resource) string { return cmp.Or(r.LockID, r.ID) }

// Caveats says what the lock for a resource does not stop, and what else it stops.
func Caveats(r compare.Resource) string { return limits(r, nil) + " " + sideEffects(Carrier(r)) }

func isOfType(id, armType string) bool { return strings.EqualFold(armid.ID(id).Type(), armType) }

func sideEffects(id string) string {
	blocked := "its role assignments, diagnostic settings, private endpoints, child resources, parent or resource group"
	switch {
	case isOfType(id, StorageAccountType):
		blocked = "its role assignments, diagnostic settings, private endpoints, containers, shares or resource group"
	case isOfType(id, diskType):
		blocked = "its role assignments or resource group"
	}
	return "While the lock is on, Resource Manager also refuses to delete " + blocked + ", which can fail other applies."
}

// Describe says for each finding whether a lock protects it, and writes nothing.
func (l *Lister) Describe(ctx context.Context, in Input) map[ledger.Key]ledger.Protection {
	owner := l.guard.owner()
	return owner.protections(owner.resources(in, l.listWithEarlier(ctx, criticalIDs(in.Findings)), ledger.Locks{}))
}

func (o owner) protections(resources []*resource) map[ledger.Key]ledger.Protection {
	protections, byKey := map[ledger.Key]ledger.Protection{}, map[string]*resource{}
	for _, r := range resources {
		// This pass may have locked or released a parent, which comes first.
		byKey[r.key] = r
		r.inherited = slices.DeleteFunc(r.inherited, func(lock Lock) bool { return byKey[compare.Key(lock.Scope)] != nil })
		for ancestor := range armid.ID(r.key).Ancestors() {
			if parent := byKey[string(ancestor)]; parent != nil {
				r.inherited = append(r.inherited, parent.locks...)
			}
		}
		for _, v := range r.verdicts {
			if v.finding == nil {
				continue
			}
			status, notes := o.statusOf(r, v)
			if v.unsure && status == compare.LockNone && !inDataPlane(v.resource) {
				status = compare.LockUnknown
			}
			if v.wouldLock && !inDataPlane(v.resource) {
				notes = slices.Insert(notes, 0, sideEffects(r.id)+" "+limits(v.resource, v.finding.Children))
			}
			protections[v.key] = ledger.Protection{Status: status, Headline: v.headline, Notes: notes}
		}
	}
	return protections
}

func (o owner) statusOf(r *resource, v *verdict) (compare.LockStatus, []string) {
	f := v.finding
	effective, managed := r.blocking(v)
	unlock := o.unlockCommands(r, effective)
	switch ours := unlock != ""; {
	case inDataPlane(v.resource) && destroys(f) && ours:
		return compare.LockNone, []string{beyondLocks, "azdrift has locked what contains it all the same. " + sideEffects(r.id) + " To remove it: " + unlock}
	case inDataPlane(v.resource) && destroys(f):
		return compare.LockNone, []string{beyondLocks}
	case r.unknown != nil:
		return compare.LockUnknown, nil
	case v.gone():
		return compare.LockNone, nil
	case inDataPlane(v.resource):
		return compare.LockUnknown, nil // No lock has a bearing on it.
	case ours && destroys(f):
		return compare.LockOurs, []string{limits(v.resource, f.Children) + " " + sideEffects(r.id), "If the destroy is meant: " + unlock}
	case ours && keepsLock(f) && !v.resource.Converting:
		return compare.LockOurs, []string{"It stays until the configuration and Azure agree. To remove it now: " + unlock}
	case ours:
		return compare.LockOurs, nil
	case !destroys(f) && f.Severity != compare.Critical:
		return compare.LockUnknown, nil // Other locks have no bearing on it.
	case len(effective) > 0:
		return compare.LockOther, []string{fmt.Sprintf("%s is on %s. %s", effective[0].Name, placeOf(effective[0], v.key.Resource), limits(v.resource, f.Children))}
	case len(managed) > 0:
		return compare.LockNone, []string{managed[0].Name + " does not count: this state manages it, so Terraform can remove it first."}
	}
	return compare.LockNone, nil
}

// unlockCommands returns a command for each resource on which one of these locks is ours.
func (o owner) unlockCommands(r *resource, locks []Lock) string {
	var commands []string
	for _, lock := range locks {
		scope := lock.Scope
		if compare.Key(scope) == r.key {
			scope = r.id
		}
		if command := o.command("unlock", scope); o.owns(lock) && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return strings.Join(commands, " && ")
}

func placeOf(lock Lock, key string) string {
	if compare.Key(lock.Scope) == key {
		return "the resource"
	}
	return lock.Scope
}

// limits says what an apply still does before the lock makes it fail.
func limits(r compare.Resource, children []compare.Child) string {
	const most = 5
	if inDataPlane(r) {
		return beyondLocks
	}
	if isOfType(r.ID, diskType) {
		return "No lock stops an apply from detaching the disk from its virtual machine before the delete fails."
	}
	var names []string
	for _, child := range children {
		if child.DataPlane {
			names = append(names, child.Address)
		}
	}
	if len(names) == 0 {
		return "No lock stops deletes through the data plane."
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return "No lock can save what Terraform deletes through the data plane before the apply fails: " + strings.Join(names, ", ") + "."
}

// UnlockCommand returns the command that removes our locks from a resource, on a
// machine without the settings file too.
func (g Guard) UnlockCommand(id string) string { return g.owner().command("unlock", id) }

// command names a resource by id, which needs no state and is never ambiguous.
func (o owner) command(verb, id string, flags ...string) string {
	words := append([]string{"azdrift", verb, id}, flags...)
	if string(o) != settings.Default().Locks.Owner {
		words = append(words, "--owner", string(o))
	}
	return shellescape.QuoteCommand(words)
}

// withAdvice ends a notice with advice that holds a command. Chat cuts the middle
// out of a long text, so the text gives way, and the command stays whole.
func withAdvice(text, advice string) string {
	const chatLimit, least = 500, 80
	if room := max(chatLimit-len("… ")-len(advice), least); len(text) > room {
		text = strings.ToValidUTF8(text[:room], "") + "…"
	}
	return text + " " + advice
}
