package compare

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Step is one thing for a person to do.
type Step struct {
	Text string
	// Code is a command quoted for a POSIX shell, or lines of HCL. It may be empty.
	Code string
}

// String returns the step as it stands in [Finding.Steps].
func (s Step) String() string {
	if s.Code == "" {
		return s.Text
	}
	return s.Text + " " + s.Code
}

// Group is findings of one severity and source that share their steps.
type Group struct {
	Findings []*Finding
	Steps    []Step
}

// GroupFindings gathers the findings that are mended the same way. Groups are in
// the order of their first findings. A finding that was decoded, or made by
// another package, stands alone with its own Steps.
func GroupFindings(findings []Finding) []Group {
	type groupKey struct {
		severity Severity
		source   string
		kind     remedyKind
		typ      *Type
		advice   *advice
		silenced bool
	}
	var groups []Group
	index := map[groupKey]int{}
	for i := range findings {
		f := &findings[i]
		if f.remedy.kind == remedyGiven {
			groups = append(groups, Group{Findings: []*Finding{f}})
			continue
		}
		key := groupKey{severity: f.Severity, source: f.Source, kind: f.remedy.kind, advice: f.remedy.advice, silenced: f.Silenced != nil}
		if key.kind == remedyRecover {
			key.typ = f.remedy.typ // Each type is restored its own way.
		}
		if _, found := index[key]; !found {
			index[key] = len(groups)
			groups = append(groups, Group{})
		}
		groups[index[key]].Findings = append(groups[index[key]].Findings, f)
	}
	for i := range groups {
		groups[i].Steps = stepsFor(groups[i].Findings)
	}
	return groups
}

// remedy is what the steps of a finding are made from.
type remedy struct {
	kind remedyKind
	typ  *Type
	invocation
	// stateAddress is the address before moved blocks, which is the one that
	// Terraform's commands on state take.
	stateAddress string
	// wholeModule means that the move to other is that of the whole module.
	wholeModule bool
	edits       []edit
	// other is the address or id that the remedy's kind speaks of.
	other string
	// advice writes the steps of a [remedyAdvice].
	advice *advice
}

// invocation is how Terraform is run for one source.
type invocation struct {
	dir, workspace string
	// varFiles are relative to dir.
	varFiles, varNames []string
	// untargetable means that a move is pending, beside which Terraform refuses -target.
	untargetable bool
}

func invocationOf(source *Source, config *Config) invocation {
	if config == nil {
		return invocation{}
	}
	run := invocation{dir: config.Dir, workspace: source.Workspace, varFiles: source.VarFiles, varNames: source.VarNames}
	for address, d := range config.Declarations {
		run.untargetable = run.untargetable || d.Address != "" && d.Address != address
	}
	return run
}

func (f *Finding) stateAddress() string { return cmp.Or(f.remedy.stateAddress, f.Address) }

// edit is a change that the configuration has to follow.
type edit struct {
	Change
	list    bool
	omitted bool
	// lagging means that state doesn't have the live value yet.
	lagging bool
	// through is the variable or local that holds the value, if the attribute doesn't.
	through string
}

// batch is the findings that one list of steps is written for.
type batch []*Finding

// maxTargets bounds the addresses spelled out in one command.
const maxTargets = 5

func stepsFor(findings batch) []Step {
	playbook := playbooks[findings[0].remedy.kind]
	return slices.DeleteFunc(playbook(findings), func(step Step) bool { return step.Text == "" })
}

func (b batch) any(test func(*Finding) bool) bool { return slices.ContainsFunc(b, test) }

func (b batch) edits(keep func(edit) bool) []edit {
	var edits []edit
	for _, f := range b {
		edits = append(edits, filter(f.remedy.edits, keep)...)
	}
	return edits
}

// terraform returns a command that runs in the configuration's directory.
func (b batch) terraform(words ...string) string {
	command := []string{"terraform"}
	if workspace := b[0].remedy.workspace; workspace != "" {
		command = []string{"TF_WORKSPACE=" + shellescape.Quote(workspace), "terraform"}
	}
	if dir := b[0].remedy.dir; dir != "" && dir != "." {
		command = append(command, "-chdir="+shellescape.Quote(dir))
	}
	return strings.Join(append(command, words...), " ")
}

// planning returns a command that needs the variables.
func (b batch) planning(words ...string) string {
	for _, file := range b[0].remedy.varFiles {
		words = append(words, "-var-file="+shellescape.Quote(file))
	}
	for _, name := range b[0].remedy.varNames {
		words = append(words, "-var="+shellescape.Quote(name+"=VALUE")) // The value may be a secret.
	}
	return b.terraform(words...)
}

// each returns one piece of code for each finding.
func (b batch) each(code func(*Finding) string) string {
	lines := make([]string, len(b))
	for i, f := range b {
		lines[i] = code(f)
	}
	return strings.Join(lines, "\n")
}

// onEach returns a Terraform command for each finding's address.
func (b batch) onEach(subcommand string) string {
	return b.each(func(f *Finding) string { return b.terraform(subcommand, shellescape.Quote(f.stateAddress())) })
}

func (b batch) refresh() Step {
	const record = "Record in state what is live (this changes nothing in Azure"
	words := []string{"apply", "-refresh-only"}
	if len(b) > maxTargets || b[0].remedy.untargetable {
		return Step{record + "; restore anything deleted first, or state drops it):", b.planning(words...)}
	}
	for _, f := range b {
		words = append(words, "-target="+shellescape.Quote(f.Address))
	}
	return Step{record + "):", b.planning(words...)}
}

func (b batch) verify() Step {
	return Step{"Check that the plan leaves " + b.it() + " alone:", b.planning("plan")}
}

func (b batch) hold() Step {
	if !b.any(func(f *Finding) bool { return f.Severity == Critical || f.Outcome == Replace }) {
		return Step{}
	}
	return Step{Text: "Hold every ordinary apply of this state, auto-apply and saved plans included."}
}

func (b batch) it() string {
	if len(b) > 1 {
		return "them"
	}
	return "it"
}
