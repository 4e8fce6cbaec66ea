// Package audit reviews a configuration for the lifecycle settings and habits
// that end in lost data. It needs no state and no Azure.
package audit

import (
	"context"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// moduleReview is what was found in one root module and the modules that it calls.
type moduleReview struct {
	Findings []compare.Finding
	// Reviewed counts the resource blocks.
	Reviewed int
	Missing  []missingCall
	// Undecided says where a rule needed a value that is not known.
	Undecided []string
}

// missingCall is the call of a module that was not reviewed.
type missingCall struct {
	// Why starts with the call's position.
	Why string
	// remotePackage is the same for all calls into one remote package.
	remotePackage string
}

// reviewModule applies every rule to every block.
func reviewModule(ctx context.Context, source string, options tfmodule.Options) (_ moduleReview, err error) {
	defer tfeval.Recover(options, &err)
	options.Parser = &tfmodule.Parser{Files: map[string]tfmodule.File{}}
	e, err := tfconfig.Load(ctx, options, 0)
	if err != nil {
		return moduleReview{}, err
	}
	s := reviewer{
		Evaluator: e, files: options.Parser.Files,
		byIdentity: map[blockIdentity]*block{}, reached: map[reach]bool{}, comments: map[string]hclsyntax.Tokens{},
		deferrals: map[string]*deferral{},
	}
	if s.visit(e.Root); e.Err != nil {
		return moduleReview{}, e.Err
	}
	result := moduleReview{Missing: s.missing}
	for _, b := range s.blocks {
		if b.Type != "" {
			result.Reviewed++
		}
		for _, r := range rules {
			if found := r.check(b); found != nil {
				result.Findings = append(result.Findings, b.finding(source, r.name, found))
			}
		}
		if found := b.checkDirectives(); found != nil {
			result.Findings = append(result.Findings, b.finding(source, badCommentRule, found))
		}
		result.Undecided = append(result.Undecided, b.undecided...)
	}
	return result, nil
}

// flaw is what a rule has found.
type flaw struct {
	severity compare.Severity
	// class is lifecycle unless it is set.
	class   compare.Class
	at      compare.Position
	summary string
	steps   []string
}

func (b *block) finding(source, rule string, found *flaw) compare.Finding {
	f := compare.Finding{
		Source: source, Address: b.Address, Type: b.Type, Rule: rule, Position: found.at,
		Severity: found.severity, Outcome: compare.None, Class: compare.ClassLifecycle, Basis: compare.BasisConfig,
		Summary: found.summary, Steps: found.steps, Lock: compare.LockUnknown,
		Changes: []compare.Change{}, Notes: []string{}, Children: []compare.Child{},
	}
	if found.class != "" {
		f.Class = found.class
	}
	if rule == badCommentRule {
		return f
	}
	where := "the block"
	if b.Fetched {
		where = "the module call"
		f.Notes = append(f.Notes, "The block is in a fetched module: change it through the module's inputs, or at its source.")
		if rule == preventDestroyRule {
			// Nothing that a caller writes can set it.
			f.Severity = compare.Info
		}
	}
	f.Steps = append(f.Steps, "If this is meant, say so in a comment on "+where+": # "+directiveWord+" "+rule+" REASON")
	f.Silenced = b.silence(rule)
	return f
}
