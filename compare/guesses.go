package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
)

// A state is often paired with its inputs by name alone. Such a guess counts only once
// the names that it gives resources are found in the state.

// The guesses besides that of a variable's value, which goes by "var.NAME".
const (
	// GuessedVarFiles stands for all var files that were paired by name.
	GuessedVarFiles = "var files"
	// GuessedState stands for the whole configuration: see [Source.StateGuessed].
	GuessedState = "state"
)

// votes counts the resources whose name bears a guess out, and those whose name does not.
type votes struct{ matched, differing int }

// weighGuesses returns the guesses that the state does not confirm, and those among
// them that it refutes.
func weighGuesses(source *Source) (unconfirmed, refuted []string) {
	if source.Config == nil || len(source.Config.Guesses) == 0 && !source.StateGuessed {
		return nil, nil
	}
	data, others := countVotes(source)
	guesses := source.Config.Guesses
	if source.StateGuessed {
		guesses = append([]string{GuessedState}, guesses...)
	}
	for _, guess := range guesses {
		// Environments may share a group, so it counts only for want of anything that holds data.
		v := data[guess]
		if v == (votes{}) {
			v = others[guess]
		}
		if v.differing > v.matched {
			refuted = append(refuted, guess)
		}
		if v.differing > v.matched || v.matched == 0 {
			unconfirmed = append(unconfirmed, guess)
		}
	}
	return unconfirmed, refuted
}

// countVotes counts for each guess, apart for what holds data and for the rest.
func countVotes(source *Source) (data, others map[string]votes) {
	declared, data, others := declaredNames(source.Config), map[string]votes{}, map[string]votes{}
	for i := range source.State {
		instance := &source.State[i]
		d, found := source.Config.Declarations[instance.Address]
		t := instance.catalogType()
		if found && t != nil && t.Parent != nil {
			voteByParent(others, instance, d, t)
		}
		// A database has the same name in every environment.
		if !found || t == nil || instance.Deposed != "" || instance.vanished || strings.Count(t.ARM, "/") != 1 && t.Terraform != catalog.ResourceGroup {
			continue
		}
		guesses := slices.Concat(d.Guesses[""], d.Guesses[catalog.Name], d.Guesses[catalog.GroupName], []string{GuessedState})
		name, group := Key(instance.Values[catalog.Name]), d.Settings[catalog.GroupName]
		var vote votes
		switch {
		case declared[typedName{commonType(instance.Type, t), name}] && (!group.Known || same(group.Value, instance.Values[catalog.GroupName])):
			if vote.matched = 1; source.Environment != "" && strings.Contains(name, Key(source.Environment)) {
				guesses = append(guesses, GuessedVarFiles)
			}
		case d.Presence == Removed, d.Presence == Declared && d.Settings[catalog.Name].Known && !d.Lifecycle.ignores(catalog.Name):
			vote.differing = 1
		}
		tally := others
		if t.Data && t.Terraform != catalog.ResourceGroup {
			tally = data
		}
		for _, guess := range sortedSet(guesses) {
			tally[guess] = votes{tally[guess].matched + vote.matched, tally[guess].differing + vote.differing}
		}
	}
	return data, others
}

// voteByParent counts a child, such as a secret, by the parent that it names. That is all
// there is to go by in a state that manages no parent.
func voteByParent(tally map[string]votes, instance *Instance, d Declaration, t *catalog.Type) {
	for _, link := range []string{t.ParentID, t.ParentName} {
		if setting, stored := d.Settings[link], instance.Values[link]; setting.Known && stored != "" {
			for _, guess := range d.Guesses[link] {
				v := tally[guess]
				if same(setting.Value, stored) {
					v.matched++
				} else {
					v.differing++
				}
				tally[guess] = v
			}
		}
	}
}

// without returns the source with all that rests on some guesses unknown.
func (s *Source) without(guesses []string) *Source {
	if len(guesses) == 0 {
		return s
	}
	source, config := *s, *s.Config
	source.Config, config.Declarations, config.New = &config, maps.Clone(config.Declarations), slices.Clone(config.New)
	for address, d := range config.Declarations {
		config.Declarations[address] = d.without(guesses)
		if slices.Contains(guesses, GuessedState) {
			config.Declarations[address], config.New = Declaration{Address: address, Type: d.Type, Reason: unconfirmedReason(GuessedState)}, nil
		}
	}
	for i, d := range config.New {
		config.New[i] = d.without(guesses)
	}
	return &source
}

func (d Declaration) without(guesses []string) Declaration {
	d.Settings, d.Edited = maps.Clone(d.Settings), nil
	var unknown []string
	for path, behind := range d.Guesses {
		switch at := slices.IndexFunc(behind, func(guess string) bool { return slices.Contains(guesses, guess) }); {
		case at < 0:
		case path == "":
			d.Presence, d.Unknown, d.Reason, d.Defaults = Undetermined, UnknownVariable, unconfirmedReason(behind[at]), nil
		default:
			was := d.Settings[path]
			d.Settings[path] = Setting{
				Unknown: UnknownVariable, Reason: unconfirmedReason(behind[at]), Sensitive: was.Sensitive, References: was.References, Trail: was.Trail,
			}
			unknown = append(unknown, path)
		}
	}
	if document, isAzapi := d.Settings[azapi.Key]; isAzapi && len(unknown) > 0 {
		d.Settings[azapi.Key] = Setting{Known: true, Value: azapi.WithUnknown(document.Value, unknown)}
	}
	return d
}

func unconfirmedReason(guess string) string {
	what := map[string]string{GuessedState: "the root module was paired by name", GuessedVarFiles: "a var file was paired by name"}[guess]
	if what == "" {
		what = guess + " was given the environment's name"
	}
	return what + ", which the names in state do not confirm"
}

// judge predicts the plan, and leaves each instance with its finding. What only an
// unconfirmed guess shows is a warning at most, and such a guess clears nothing.
func judge(source *Source) *predictor {
	unconfirmed, refuted := weighGuesses(source)
	p := judgeAsGiven(source.without(unconfirmed))
	switch p.unconfirmed = unconfirmed; {
	case slices.Contains(refuted, GuessedState):
		p.mismatch = "this state was paired by name with " + source.Config.Dir + ", which gives its resources other names, so state stands in for it"
	case len(unconfirmed) > 0:
		// Other names in a var file may be an edit. Those from a guessed value can only be a bad guess.
		p.addWarnings(judgeAsGiven(source.without(slices.DeleteFunc(refuted, func(guess string) bool { return guess == GuessedVarFiles }))))
	}
	return p
}

func (p *predictor) addWarnings(guessed *predictor) {
	maps.Copy(p.needGet, guessed.needGet)
	type object struct{ address, deposed string }
	findings := map[object]*Finding{}
	for _, g := range guessed.instances {
		findings[object{g.stateAddress, g.deposed}] = g.finding
	}
	for _, r := range p.instances {
		f, sure := findings[object{r.stateAddress, r.deposed}], r.finding
		if f == nil || f.Severity == Info {
			continue
		}
		if sure == nil || sure.Severity == Info || sure.Severity == Warning && f.Outcome.harm() > sure.Outcome.harm() {
			f.Severity, f.NoLock, r.finding, r.resource.Outcome = Warning, true, f, f.Outcome
			f.note("This rests on a guess: %s. Name the inputs in azdrift's settings (state, var_files, vars) or flags to be sure.", unconfirmedReason(p.unconfirmed[0]))
		}
	}
}
