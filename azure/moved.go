package azure

import (
	"cmp"
	"context"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

// confirmGone follows up a resource's 404, and looks for it in other groups. A
// nested resource moves with its top-level parent, so that is looked for first.
func (i *Inventory) confirmGone(ctx context.Context, r *resource, listErr error) (compare.Live, error) {
	top, topType := topOf(r.id), r.typ
	if entryOf(r.typ).Deferrable() {
		topType = cmp.Or(compare.TypeOf(string(top)), topType) // Its list has probably been read.
	}
	all, err := i.listOf(ctx, top, topType)
	if failureOf(err).unknownRoute() {
		return compare.Live{}, err
	}
	// A child's list answers so too when its parent is gone, but this one's is there.
	if failureOf(listErr).unknownRoute() && r.id.Parent() == top && all.get(top.Key()).id != "" {
		return compare.Live{}, listErr
	}
	movedTop, moved := inAnotherGroup(top, all)
	if !moved || top != r.id && all.get(top.Key()).id != "" && entryOf(r.typ).Deferrable() {
		return compare.Live{Status: compare.Gone}, nil
	}
	// If a read fails, no move is claimed.
	id := movedTop + r.id[len(top):]
	all, _ = i.listOf(ctx, id, r.typ)
	found := all.get(id.Key())
	if found.id != "" && r.typ.ReadByID() {
		live, _ := i.session.read(ctx, id, r.typ)
		found = item{id: live.Properties["id"], values: live.Properties}
	}
	return compare.Live{Status: compare.Gone, MovedTo: found.id, Properties: found.values}, nil
}

// inAnotherGroup returns the one resource of the same name in another group.
// With several, the name is too common to mean anything.
func inAnotherGroup(id armid.ID, all table) (match armid.ID, ok bool) {
	matches := 0
	for _, listed := range all.named(id.Name()) {
		if other, err := armid.Parse(listed); err == nil && !strings.EqualFold(other.Group(), id.Group()) {
			match, matches = other, matches+1
		}
	}
	return match, matches == 1
}
