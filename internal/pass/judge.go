package pass

import (
	"context"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

// usesGraph is false for a scope, which is about a change that Resource Graph may not have yet.
func (c *checker) usesGraph() bool {
	return c.Settings.Azure.Inventory == settings.InventoryGraph && c.scope == nil
}

func (c *checker) startReading(ctx context.Context, refs []compare.Ref) <-chan map[string]compare.Live {
	read := c.inventory.Read
	if c.usesGraph() {
		read = c.inventory.Skim
	} else if len(c.targets) > 0 {
		read = c.readTargets
	}
	live := make(chan map[string]compare.Live, 1)
	go func() { live <- read(ctx, refs) }()
	return live
}

// judge gives the verdict on a source, and first replaces in input.Live whatever
// the verdict must not rest on. A list is believed unless it lacks a field that
// matters. Resource Graph is believed only that a resource is in sync and as it
// was; fromGraph reports whether it was believed at all.
func (c *checker) judge(ctx context.Context, input *compare.Source, m memory) (verdict compare.Result, fromGraph bool) {
	if refs := compare.MoreRefs(input); len(refs) > 0 {
		input.More = c.inventory.Read(ctx, refs)
		if slices.ContainsFunc(refs, func(ref compare.Ref) bool { return input.More[compare.Key(ref.ID)].Listed }) {
			input.More = c.inventory.Read(ctx, compare.MoreRefs(input))
		}
	}
	var unconfirmed []compare.Ref
	if c.usesGraph() {
		unconfirmed = c.confirm(ctx, input.Live, m.refs, c.atStake(input, m))
	}
	for wantedByID := c.visitor.ReadByID; ; {
		verdict = compare.Judge(*input)
		reread := c.readByID(ctx, input.Live, m.refs, verdict.NeedsGet)
		if wantedByID != nil {
			for _, keys := range wantedByID(input) {
				reread = c.readByID(ctx, input.Live, m.refs, keys) || reread
			}
		}
		if wantedByID = nil; reread {
			continue
		}
		before := len(unconfirmed)
		if before > 0 {
			unconfirmed = c.confirm(ctx, input.Live, unconfirmed, noteworthy(input, verdict))
		}
		if len(unconfirmed) == before {
			return narrow(verdict, c.scopeIn(input.Name)), before > 0
		}
	}
}

// readByID replaces what a list said of some resources with a GET of each, and reports
// whether there were any. One whose GET fails becomes unchecked.
func (c *checker) readByID(ctx context.Context, live map[string]compare.Live, refs []compare.Ref, keys map[string]bool) bool {
	if len(keys) == 0 {
		return false
	}
	var wanted []compare.Ref
	for _, ref := range refs {
		if key := compare.Key(ref.ID); keys[key] && live[key].Listed {
			// A conversion that was asked about must not be lost with the list's answer.
			ref.ByID, ref.AskConversion = true, ref.AskConversion || live[key].Conversion != compare.Conversion{}
			wanted = append(wanted, ref)
		}
	}
	maps.Copy(live, c.inventory.Read(ctx, wanted))
	return len(wanted) > 0
}

// confirm reads the doubted resources through ARM, and returns the others.
func (c *checker) confirm(ctx context.Context, live map[string]compare.Live, refs []compare.Ref, doubted func(key string) bool) (others []compare.Ref) {
	var wanted []compare.Ref
	for _, ref := range refs {
		if doubted(compare.Key(ref.ID)) {
			wanted = append(wanted, ref)
		} else {
			others = append(others, ref)
		}
	}
	maps.Copy(live, c.inventory.Read(ctx, wanted))
	return others
}

// atStake tells for which resources "in sync" would close a finding or release a
// lock, and which were not found at all.
func (c *checker) atStake(input *compare.Source, m memory) func(key string) bool {
	keys := map[string]bool{}
	for _, ref := range m.refs {
		key := compare.Key(ref.ID)
		_, locked := m.locked[key]
		if locked || len(m.seen[key].Expected)+len(m.seen[key].Overridden) > 0 || c.before.Finding(ledger.Key{Source: input.Name, Resource: key}) != nil {
			keys[key] = true
		}
	}
	keys = compare.RestsOn(input.State, input.Config, keys)
	return func(key string) bool { return keys[key] || input.Live[key].Status != compare.Found }
}

// noteworthy tells which resources a verdict would report on, or remember differently.
func noteworthy(input *compare.Source, verdict compare.Result) func(key string) bool {
	keys := map[string]bool{}
	for i := range verdict.Findings {
		keys[compare.Key(verdict.Findings[i].ID)] = true
	}
	keys = compare.RestsOn(input.State, input.Config, keys)
	for i := range verdict.Resources {
		if r := &verdict.Resources[i]; r.Replaced || r.Converting {
			keys[compare.Key(r.ID)] = true
		}
	}
	return func(key string) bool {
		before := input.Seen[key].Values
		return keys[key] || len(before) > 0 && !maps.Equal(before, verdict.Seen[key].Values)
	}
}
