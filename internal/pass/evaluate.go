package pass

import (
	"cmp"
	"context"
	"crypto/sha256"
	"maps"
	"reflect"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// evaluation is a source's configuration.
type evaluation struct {
	// config is nil if there is none. State then stands in, which still catches most dangers.
	config *compare.Config
	// errors keep a mild verdict from closing a finding that only the code shows.
	errors errorList
}

// configuration is a source's configuration between its two steps: it says what to keep of
// the state, and is then evaluated with that.
type configuration struct {
	unit    *sources.Unit
	cached  *cached
	lookups lookups
	options tfmodule.Options
	// unfetched has the error of each module that could not be fetched, by its address.
	unfetched map[string]error

	keep prior.Keep
	// evaluator is nil for as long as the cache serves.
	evaluator *tfconfig.Evaluator
	reads     *tfmodule.Dependencies
	err       error
}

func openConfiguration(ctx context.Context, scan *checker, unit *sources.Unit, cached *cached) *configuration {
	c := &configuration{unit: unit, cached: cached, unfetched: map[string]error{}, err: unit.ConfigErr}
	c.lookups = lookups{scan, unit, map[tfconfig.LookupKey]receipt{}}
	if unit.TFDir == "" || unit.Entry.Skip != "" {
		if cached != nil {
			cached.reads, cached.config = nil, nil // A state can lose the root module that it was paired with.
		}
		return c
	}
	c.options = unit.ConfigOptions()
	c.options.Parser = &tfmodule.Parser{Files: map[string]tfmodule.File{}} // Each round of lookups loads the files again.
	c.options.Fetch = unit.ModuleFetcher(func(address string, err error) { c.unfetched[address] = err })
	switch {
	case c.err != nil:
	case cached != nil && cached.reads != nil && cached.reads.Unchanged(ctx, c.options):
		c.keep = cached.keep
	default:
		c.err = c.load(ctx)
	}
	return c
}

func (c *configuration) load(ctx context.Context) (err error) {
	options := c.options
	defer tfeval.Recover(options, &err)
	if c.cached != nil {
		c.cached.reads, c.cached.config = nil, nil
		options, c.reads = tfmodule.Track(options)
	}
	if c.evaluator, err = tfconfig.Load(ctx, options, 0); err == nil {
		c.keep = c.evaluator.Keep()
	}
	return err
}

// reload is load for a state that has been read.
func (c *configuration) reload(ctx context.Context, state *tfconfig.State) {
	keep := c.keep
	if c.err = c.load(ctx); !reflect.DeepEqual(c.keep, keep) || state.Prior == nil {
		// The files changed since, and the state may now lack what they refer to.
		state.Prior, c.reads = nil, nil
	}
}

// unchanged reports whether the cache's configuration holds, for the state that it was evaluated with.
func (c *configuration) unchanged(ctx context.Context) bool {
	return c.unit.TFDir == "" || c.evaluator == nil && c.err == nil && len(c.unfetched) == 0 && c.lookups.unchanged(ctx, c.cached.receipts)
}

func (c *configuration) declare(ctx context.Context, state tfconfig.State, work *Work) (config *compare.Config, err error) {
	var sum [sha256.Size]byte
	if c.cached != nil {
		sum = checksum(state)
	}
	if c.evaluator == nil && c.err == nil {
		if sum == c.cached.declaredFor && c.lookups.unchanged(ctx, c.cached.receipts) {
			return c.cached.config.expand(), nil
		}
		c.reload(ctx, &state)
	}
	if c.unit.ConfigErr == nil {
		work.ConfigurationsEvaluated++
	}
	if c.err != nil {
		return nil, c.err
	}
	defer tfeval.Recover(c.options, &err)
	for round := 0; ; round++ {
		config, err = c.evaluator.Declare(state)
		if err != nil || round == maxRounds || !c.lookups.answer(ctx, c.evaluator.Lookups(), state.Answers) {
			break
		}
		if c.reload(ctx, &state); c.err != nil {
			return nil, c.err
		}
	}
	receipts := c.lookups.receiptsOf(c.evaluator.Lookups())
	clear(c.options.Parser.Files)
	if c.evaluator, err = nil, cmp.Or(err, ctx.Err()); err == nil && c.reads != nil {
		c.reads.Close()
		c.cached.receipts = receipts
		c.cached.reads, c.cached.keep, c.cached.config, c.cached.declaredFor = c.reads, c.keep, compactConfigOf(config), sum
	}
	return config, err
}

func (c *configuration) evaluate(ctx context.Context, state tfconfig.State, work *Work) (e evaluation) {
	unit := c.unit
	if unit.TFDir == "" {
		return e
	}
	var err error
	if e.config, err = c.declare(ctx, state, work); err != nil {
		e.config = nil
		e.errors.add(unit.Name, err)
		return e
	}
	for _, address := range slices.Sorted(maps.Keys(c.unfetched)) {
		if tfconfig.NeedsModule(e.config, address) {
			e.errors.add(unit.Name, hint.New(address+" could not be fetched: "+c.unfetched[address].Error(),
				"check the module's source and version, and the token for its host; until then state stands in for it, and nothing is resolved or unlocked"))
		}
	}
	return e
}
