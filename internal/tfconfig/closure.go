package tfconfig

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/addrs"
)

// closure declares all that the declarations so far depend on, and nothing more.
type closure struct {
	*Evaluator
	config   *compare.Config
	removals []removal
	queue    []need
	seen     map[need]bool
	// undeterminedAt has the answers of isUndetermined.
	undeterminedAt map[string]bool
	// byBlock has the state's objects by their final address without keys, and
	// newAt has the index of each instance in [compare.Config.New].
	byBlock map[string][]*object
	newAt   map[string]int
}

// need is a resource or a data source that something depends on. whole means that its update matters.
type need struct {
	address string
	whole   bool
}

func (e *Evaluator) declareDependencies(config *compare.Config, removals []removal) {
	c := &closure{Evaluator: e, config: config, removals: removals, seen: map[need]bool{}, undeterminedAt: map[string]bool{}, newAt: map[string]int{}}
	for _, d := range config.Declarations {
		if isAlwaysDeclared(d.Type) {
			c.follow(&d)
		}
	}
	known := len(config.New)
	for i := range config.New {
		if c.newAt[config.New[i].Address] = i; isAlwaysDeclared(config.New[i].Type) {
			c.follow(&config.New[i])
		}
	}
	for ; len(c.queue) > 0 && e.Err == nil; c.queue = c.queue[1:] {
		c.meet(c.queue[0])
	}
	slices.SortFunc(config.New[known:], func(a, b compare.Declaration) int { return strings.Compare(a.Address, b.Address) })
}

func (c *closure) follow(d *compare.Declaration) {
	if d.Presence == compare.Removed || d.Presence == compare.Forgotten {
		return
	}
	c.refer(d.References)
	for _, setting := range d.Settings {
		c.refer(setting.References)
	}
	for _, trigger := range d.Lifecycle.ReplaceTriggeredBy {
		c.add(need{trigger.Address, true})
	}
}

func (c *closure) refer(references []compare.Reference) {
	for _, reference := range references {
		target, valid := addrs.Parse(reference.Address)
		c.add(need{reference.Address, valid && reference.Computed && !isData(target) && mayReadOutput(target.Type(), reference.Attribute)})
	}
}

func (c *closure) add(n need) {
	if !c.seen[n] {
		c.seen[n], c.queue = true, append(c.queue, n)
	}
}

func (c *closure) meet(n need) {
	pattern, valid := addrs.Parse(n.address)
	if !valid || pattern.Last().IsModule() || !isData(pattern) && !n.whole && isAlwaysDeclared(pattern.Type()) {
		return
	}
	instances := c.instancesAt(c.Root, pattern)
	if isData(pattern) {
		for _, r := range instances {
			c.declareDataSource(r)
		}
		return
	}
	var objects []*object
	if o := c.objects[n.address]; len(instances) != 1 || instances[0].fullAddress() != n.address || instances[0].placeholder && pattern.Last().Key == "" {
		objects = c.objectsAt(pattern)
	} else if o != nil {
		objects = []*object{o}
	}
	for _, o := range objects {
		if known, done := c.config.Declarations[o.inState]; !done || n.whole && !known.Whole {
			c.config.Declarations[o.inState] = c.declareObject(o, n.whole, c.removals)
		}
		c.follow(new(c.config.Declarations[o.inState]))
	}
	for _, r := range instances {
		if !r.placeholder && !r.hidden() && r.object() == nil {
			c.addNew(r, n.whole)
		}
	}
}

func (c *closure) addNew(r *Instance, whole bool) {
	i, done := c.newAt[r.Address()]
	if !done {
		i, c.config.New = len(c.config.New), append(c.config.New, compare.Declaration{})
		c.newAt[r.Address()] = i
	}
	if !done || whole && !c.config.New[i].Whole {
		c.config.New[i] = c.declareInstance(r, whole)
	}
	c.follow(&c.config.New[i])
}

func isData(address addrs.Address) bool { return strings.HasPrefix(address.Last().Name, "data.") }

// instancesAt returns the instances at an address, in which a missing key means each. A
// placeholder stands for those that are not known.
func (e *Evaluator) instancesAt(m *ModuleInstance, pattern addrs.Address) (found []*Instance) {
	if m.Node.Module == nil || m.Node.Module.Definitions[pattern[0].Name] == nil {
		return nil
	}
	x := e.Expand(m, m.Node.Module.Definitions[pattern[0].Name])
	instances := x.Instances
	if pattern[0].Key != "" || x.Unknown != nil {
		instances = nil
		if r, declared := x.find(pattern[0].Key); declared || x.Unknown != nil {
			instances = []*Instance{r}
		}
	}
	if !e.Spend(len(instances), x.Block.Range) || len(pattern) == 1 {
		return instances
	}
	for _, r := range instances {
		found = append(found, e.instancesAt(r.Child(), pattern[1:])...)
	}
	return found
}

// objectsAt is instancesAt for the state, where it finds what is no longer declared too.
func (c *closure) objectsAt(pattern addrs.Address) []*object {
	if c.byBlock == nil {
		c.byBlock = map[string][]*object{}
		for _, o := range c.objects {
			block := o.address.Block().String()
			c.byBlock[block] = append(c.byBlock[block], o)
		}
	}
	pattern = slices.Clone(pattern)
	for i := range pattern {
		if pattern[i].Key == "" {
			pattern[i].Key = anyKey
		}
	}
	var found []*object
	for _, o := range c.byBlock[pattern.Block().String()] {
		if overlaps(pattern, o.address) {
			found = append(found, o)
		}
	}
	return found
}

func (c *closure) declareDataSource(r *Instance) {
	if _, done := c.config.DataSources[r.Address()]; done && !r.hidden() {
		return
	}
	c.Allow(WorkPerNew)
	source := c.dataSource(r)
	for _, dependency := range source.DependsOn {
		// What may or may not have instances has no declaration that could raise a doubt.
		if c.isUndetermined(dependency.Address) {
			source.Arguments.References = append(slices.Clip(source.Arguments.References), compare.Reference{Address: dependency.Address, Computed: true})
		}
	}
	if c.config.DataSources == nil {
		c.config.DataSources = map[string]compare.DataSource{}
	}
	c.config.DataSources[r.Address()] = source
	c.refer(source.Arguments.References)
	for _, dependency := range source.DependsOn {
		c.add(need{dependency.Address, true})
	}
}

// isUndetermined is for a module that is not at hand, and for a block of which state has
// no instance and the configuration an unknown number.
func (c *closure) isUndetermined(address string) bool {
	undetermined, asked := c.undeterminedAt[address]
	if !asked {
		pattern, _ := addrs.Parse(address)
		undetermined = pattern.Last().IsModule() ||
			slices.ContainsFunc(c.instancesAt(c.Root, pattern), func(r *Instance) bool { return r.placeholder }) && len(c.objectsAt(pattern)) == 0
		c.undeterminedAt[address] = undetermined
	}
	return undetermined
}
