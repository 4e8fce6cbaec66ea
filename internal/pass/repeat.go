package pass

import (
	"context"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/columnar"
	"github.com/azdrift/azdrift/internal/sources"
)

// The judge is a pure function, so the same input needs no second verdict. Azure is still
// asked about every resource on every pass.

// lastVerdict is a judgement without its input, and what identifies that input.
type lastVerdict struct {
	judgement
	state  *compactState
	config *compactConfig
	digest uint64
}

// mayRepeat is false for a scope, which judges only some resources, and for Resource
// Graph, where the verdict decides what else is read.
func (c *checker) mayRepeat() bool { return c.scope == nil && !c.usesGraph() }

// keepVerdict stores a judgement, if the cache has all of the state and configuration behind it.
func (c *checker) keepVerdict(cached *cached, j *judgement) {
	if cached == nil || !c.mayRepeat() {
		return
	}
	// The ledger is about to learn of a new source, so its input will not be the same again.
	if cached.verdict = nil; len(j.input.Seen) == 0 && len(j.verdict.Seen) > 0 {
		return
	}
	if cached.state != nil && (cached.config != nil || j.input.Config == nil) && len(j.configErrors) == 0 && !j.vanished {
		last := &lastVerdict{*j, cached.state, cached.config, digestOf(j.input)}
		last.input, last.memory, last.verdict.Findings = nil, memory{}, slices.Clone(j.verdict.Findings)
		cached.verdict = last
	}
}

// repeat returns the last judgement of a source whose state is unchanged, or nil if anything
// else has changed, or the guard needs the whole input. Its input lacks the state's values and the declarations.
func (c *checker) repeat(ctx context.Context, unit *sources.Unit, cached *cached, configuration *configuration) *judgement {
	last := cached.verdict
	if last == nil || !c.mayRepeat() || last.state != cached.state || last.config != cached.config || !configuration.unchanged(ctx) {
		return nil
	}
	instances := last.state.withoutValues()
	if len(compare.WithVanished(instances, c.before.Findings(unit.Name))) > len(instances) {
		return nil
	}
	j := last.judgement
	if j.locked = c.locks.Involves(ctx, j.verdict.Resources, c.before); j.locked || c.mayLock(&j.verdict) {
		return nil
	}
	var config *compare.Config
	if last.config != nil {
		config = &last.config.rest
	}
	j.input, j.memory = inputOf(ctx, unit, config), c.recall(ctx, unit.Name, j.refs)
	j.input.State, j.input.Seen = instances, j.memory.seen
	j.input.Live, j.input.More = c.inventory.Read(ctx, j.memory.refs), c.inventory.Read(ctx, j.moreRefs)
	if c.readByID(ctx, &j, j.byID); digestOf(j.input) != last.digest {
		return nil
	}
	j.verdict.Findings = slices.Clone(j.verdict.Findings) // The rest of the pass adds to them.
	return &j
}

var digestSeed = maphash.MakeSeed()

// digestOf covers all of an input but what comes from its state and configuration.
func digestOf(input *compare.Source) uint64 {
	rest := *input
	rest.State, rest.Managed, rest.Serial, rest.Config, rest.Live, rest.More, rest.Seen = nil, nil, 0, nil, nil, nil, nil
	arguments, _ := json.Marshal(rest) // What is left is plain text.
	return maphash.Comparable(digestSeed, [...]uint64{
		maphash.Bytes(digestSeed, arguments), digestAll(input.Live, digestLive), digestAll(input.More, digestLive), digestAll(input.Seen, digestSeen),
	})
}

func digestAll[T any](all map[string]T, digest func(T) uint64) (sum uint64) {
	for key, value := range all {
		sum += maphash.Comparable(digestSeed, [...]uint64{maphash.String(digestSeed, key), digest(value)})
	}
	return sum
}

func digestLive(live compare.Live) uint64 {
	return maphash.Comparable(digestSeed, struct {
		status                     compare.LiveStatus
		problem, keptTags, movedTo string
		refused, listed            bool
		conversion                 compare.Conversion
		properties, tags           uint64
	}{
		live.Status, live.Problem, live.KeptTags, live.MovedTo, live.Refused, live.Listed, live.Conversion,
		columnar.Hash(live.Properties), columnar.Hash(live.Tags),
	})
}

func digestSeen(seen compare.Seen) uint64 {
	return maphash.Comparable(digestSeed, [...]uint64{
		columnar.Hash(seen.Values), columnar.Hash(seen.Expected), columnar.Hash(seen.Overridden), columnar.Hash(seen.Trusted),
		maphash.String(digestSeed, seen.Created), maphash.String(digestSeed, strings.Join(seen.Agreed, " ")), seen.Serial,
	})
}
