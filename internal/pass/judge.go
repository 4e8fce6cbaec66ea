package pass

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/state"
)

// judgement is the verdict on a source, with all else that a check needs of its state and configuration.
type judgement struct {
	input   *compare.Source
	memory  memory
	verdict compare.Result
	// fromGraph means that some of it was read from Resource Graph alone.
	fromGraph    bool
	configErrors errorList
	// excludedKeys and notes tell of the resources that were left out.
	excludedKeys, notes []string
	// vanished means that the ledger added instances which the state has dropped.
	vanished bool
	// lacking names the variables whose values would help.
	lacking []string
	// locked means that a resource has, or had, a lock of ours.
	locked bool

	// refs and moreRefs were asked of Azure, and those of refs in byID with a GET after all.
	refs, moreRefs []compare.Ref
	byID           map[string]bool
}

// judgeUnit evaluates a source's configuration for its state, reads Azure, and judges them.
func (c *checker) judgeUnit(ctx context.Context, unit *sources.Unit, configuration *configuration, read *state.State, work *Work) *judgement {
	// Deleted resources that a refresh has dropped stay in sight for as long as they are declared.
	instances := compare.WithVanished(read.Instances, c.before.Findings(unit.Name))
	j := &judgement{vanished: len(instances) > len(read.Instances), byID: map[string]bool{}}
	var included []compare.Instance
	included, j.excludedKeys, j.notes = withoutExcluded(instances, unit.Exclude)

	state := tfconfig.State{Instances: instances, Modules: read.Modules, Prior: read.Prior, Answers: map[tfconfig.LookupKey]tfconfig.Answer{}}
	evaluated := sync.OnceValue(func() evaluation { return configuration.evaluate(ctx, state, work) })
	j.refs = c.refsIn(unit.Name, included, func() *compare.Config { return evaluated().config })
	j.memory = c.recall(ctx, unit.Name, j.refs)
	live := c.startReading(ctx, j.memory.refs) // The wait for Azure overlaps the evaluation.
	config := evaluated().config
	j.input, j.configErrors = inputOf(ctx, unit, config), evaluated().errors
	j.input.State, j.input.Managed, j.input.Serial = dependedOn(included, config), read.ManagedByType, read.Serial
	j.input.Live, j.input.Seen = <-live, j.memory.seen
	c.judge(ctx, j)
	work.PlansPredicted++
	if c.visitor.Visit != nil {
		c.visitor.Visit(Reading{unit, j.input, state, new(j.verdict), c.inventory})
	}
	j.lacking, j.locked = lackingVariables(config, &j.verdict), c.locks.Involves(ctx, j.verdict.Resources, c.before)
	// A scan holds every verdict until its end, so it drops what nobody will need.
	if c.forLedger {
		j.verdict.Seen = c.before.Unrecorded(unit.Name, &j.verdict)
	} else {
		j.verdict.Seen = nil
	}
	return j
}

// inputOf starts the judge's input with how Terraform is run for a unit.
func inputOf(ctx context.Context, unit *sources.Unit, config *compare.Config) *compare.Source {
	input := &compare.Source{Name: unit.Name, Config: config, ProviderVersion: unit.ProviderVersion}
	if unit.TFDir == "" {
		return input
	}
	a := unit.Arguments(ctx)
	for i := 0; input.Config != nil && i < len(input.Config.Guesses); i++ {
		if name, found := strings.CutPrefix(input.Config.Guesses[i], "var."); found {
			a.Vars = append(a.Vars, name+"="+unit.Environment.Name)
		}
	}
	input.Workspace, input.VarFiles, input.VarNames, input.BackendConfig = unit.Workspace, a.VarFiles, a.Vars, a.BackendConfig
	input.Environment, input.StateGuessed, input.Terragrunt = unit.Environment.Name, unit.Environment.StateGuessed, unit.Terragrunt()
	return input
}

// dependedOn drops what a keep-list brought in, and the evaluation then had no use for.
func dependedOn(instances []compare.Instance, config *compare.Config) []compare.Instance {
	unused := func(instance compare.Instance) bool {
		return compare.StateSchema(instance.Type) == nil && (config == nil || config.Declarations[instance.Address].Address == "")
	}
	if !slices.ContainsFunc(instances, unused) {
		return instances
	}
	return slices.DeleteFunc(slices.Clone(instances), unused)
}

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

// judge gives the verdict on a source, and first replaces in its input whatever
// the verdict must not rest on. A list is believed unless it lacks a field that
// matters. Resource Graph is believed only that a resource is in sync and as it was.
func (c *checker) judge(ctx context.Context, j *judgement) {
	input := j.input
	if j.moreRefs = compare.MoreRefs(input); len(j.moreRefs) > 0 {
		input.More = c.inventory.Read(ctx, j.moreRefs)
		if slices.ContainsFunc(j.moreRefs, func(ref compare.Ref) bool { return input.More[compare.Key(ref.ID)].Listed }) {
			j.moreRefs = compare.MoreRefs(input)
			input.More = c.inventory.Read(ctx, j.moreRefs)
		}
	}
	var unconfirmed []compare.Ref
	if c.usesGraph() {
		unconfirmed = c.confirm(ctx, input.Live, j.memory.refs, c.atStake(input, j.memory))
	}
	for wantedByID := c.visitor.ReadByID; ; {
		verdict := compare.Judge(*input)
		reread := c.readByID(ctx, j, verdict.NeedsGet)
		if wantedByID != nil {
			for _, keys := range wantedByID(input) {
				reread = c.readByID(ctx, j, keys) || reread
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
			j.verdict, j.fromGraph = narrow(verdict, c.scopeIn(input.Name)), before > 0
			return
		}
	}
}

// readByID replaces what a list said of some resources with a GET of each, and reports
// whether there were any. One whose GET fails becomes unchecked.
func (c *checker) readByID(ctx context.Context, j *judgement, keys map[string]bool) bool {
	if len(keys) == 0 {
		return false
	}
	var wanted []compare.Ref
	live := j.input.Live
	for _, ref := range j.memory.refs {
		if key := compare.Key(ref.ID); keys[key] && live[key].Listed {
			// A conversion that was asked about must not be lost with the list's answer.
			ref.ByID, ref.AskConversion = true, ref.AskConversion || live[key].Conversion != compare.Conversion{}
			wanted, j.byID[key] = append(wanted, ref), true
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
