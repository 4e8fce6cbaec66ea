package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Pairing is what azdrift itself chose to go with a state.
type Pairing struct {
	Environment string `json:"environment,omitempty"`
	TFDir       string `json:"tf_dir"`
	// DeclaredIn is the tool's file that declares the environment, if one does.
	DeclaredIn   string   `json:"declared_in,omitempty"`
	VarFiles     []string `json:"var_files"`
	BackendFiles []string `json:"backend_config"`
	// Guesses is what was paired by name alone, as in [compare.Config.Guesses]. Unconfirmed are
	// those that the names in the state do not confirm, and Confirmed means that there is none.
	Guesses     []string `json:"guesses"`
	Unconfirmed []string `json:"unconfirmed"`
	Confirmed   bool     `json:"confirmed"`
}

// String names what was paired, how, and whether it holds.
func (p *Pairing) String() string {
	describe := func(guesses []string) (parts []string) {
		for _, guess := range guesses {
			switch guess {
			case compare.GuessedState:
				parts = append(parts, "the root module "+p.TFDir)
			case compare.GuessedVarFiles:
				parts = append(parts, p.VarFiles...)
			default:
				parts = append(parts, guess+" = "+p.Environment)
			}
		}
		return parts
	}
	var sentences []string
	facts := p.BackendFiles
	if !slices.Contains(p.Guesses, compare.GuessedVarFiles) {
		facts = slices.Concat(facts, p.VarFiles)
	}
	switch list := strings.Join(facts, ", "); {
	case p.DeclaredIn != "":
		sentences = append(sentences, plaintext.Join(", with ", "declared in "+p.DeclaredIn, list))
	case list != "":
		sentences = append(sentences, "found through "+list)
	case len(p.Guesses) == 0:
		sentences = append(sentences, "named by the backend of "+p.TFDir)
	}
	if sure := describe(slices.DeleteFunc(slices.Clone(p.Guesses), func(guess string) bool { return slices.Contains(p.Unconfirmed, guess) })); len(sure) > 0 {
		sentences = append(sentences, "paired by name with "+strings.Join(sure, ", ")+", which the names in its state confirm")
	}
	if !p.Confirmed {
		sentences = append(sentences, "paired by name with "+strings.Join(describe(p.Unconfirmed), ", ")+
			", a guess that is not confirmed by the names in its state, so what rests on it is a warning at most")
	}
	return strings.Join(sentences, "; ")
}

// maxPairings is how many pairings a report spells out, unless it lists every resource.
const maxPairings = 10

// pairings always has those that leave a resource in doubt, or whose source has a finding.
func (r *Report) pairings() (lines []string) {
	hasFinding, total := map[string]bool{}, 0
	for i := range r.Findings {
		hasFinding[r.Findings[i].Source] = true
	}
	for i := range r.Sources {
		if r.Sources[i].Pairing != nil {
			total++
		}
	}
	for _, s := range r.Sources {
		if s.Pairing != nil && (total <= maxPairings || r.Resources != nil || hasFinding[s.Name] || !s.Pairing.Confirmed && s.StateOnly > 0) {
			lines = append(lines, s.Name+": "+s.Pairing.String()+".")
		}
	}
	if rest := total - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("%s paired with a root module and its inputs; --all and the JSON say how.", plaintext.Count(rest, "other state")))
	}
	return lines
}
