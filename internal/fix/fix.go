// Package fix turns differences between a configuration and Azure into the
// smallest edits that fix them. An edit is kept only if evaluating it shows
// that it gives Azure's value to what differed, and changes nothing else.
package fix

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Source is one root module with its inputs.
type Source struct {
	Name    string
	Options tfmodule.Options
	// Commit is that of a checkout.
	Commit string
	// Input is nil for a source that was not checked against Azure. No edit may
	// change anything in such a one.
	Input *compare.Source
	// State has the prior values that the configuration of Input was evaluated with.
	State tfconfig.State
	// Partial means that some of its resources were left out of Input.
	Partial bool
}

// Result is the edits, and the account of what they leave.
type Result struct {
	// Edits, Left and Notes are for people. Left is what needs one.
	Edits, Left, Notes []Remark
	// Unmatched are the names that chose no resource.
	Unmatched []string
	// Sources counts those that were checked against Azure.
	Sources int
	// Commit is set if the edits are for a fetched repository, which is not written to.
	Commit string

	files *files
	// dir is the real directory of the first source that was edited.
	dir string
}

// Remark is about one resource, or with no address about a whole source.
type Remark struct {
	Source, Address string
	Text            string
	Details         []string
}

type fixer struct {
	*Result
	ctx     context.Context
	syntax  *syntax
	sources []*source
	// sourcesIn has the sources by real directory.
	sourcesIn map[string][]*source
	// names are the addresses, and the keys of the ids, to fix. None means all.
	names map[string]bool
	// areas go by real directory, and are read when first needed.
	areas    map[string]*area
	outlines tfmodule.Memo
	// searched has the outcome of each search for Terragrunt units, by directory.
	searched map[string]error
	remarked map[remarkKey]bool
}

// source is a [Source] as the edits so far have left it.
type source struct {
	Source
	evaluation
	// dir is the root module's real directory.
	dir string
	// reads has the files that it loads.
	reads map[*file]bool
	// drifts are the uses that an edit may change, each to its value in Azure.
	drifts map[usage]*drift
}

// Make works out the edits for the resources with these addresses or ids, or
// for all if there are none. It writes nothing.
func Make(ctx context.Context, sources []Source, names []string) (*Result, error) {
	// One diff applies in one place: on this machine, or in a clone of one repository.
	var roots []string
	for _, s := range sources {
		if s.Input != nil && !slices.Contains(roots, s.Options.Root) {
			roots = append(roots, s.Options.Root)
		}
	}
	all := &Result{files: newFiles(""), Unmatched: slices.Clone(names)}
	for _, root := range roots {
		there := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.Options.Root != root })
		result, err := makeIn(ctx, root, there, names)
		if err != nil {
			return nil, err
		}
		all.add(result)
	}
	return all, nil
}

func (p *Result) add(other *Result) {
	switch {
	case len(other.Edits) == 0:
	case len(p.Edits) == 0:
		p.Edits, p.files, p.dir, p.Commit = other.Edits, other.files, other.dir, other.Commit
	default:
		for _, edit := range other.Edits {
			p.Left = append(p.Left, Remark{Source: edit.Source, Address: edit.Address,
				Text: "Its edit belongs in another repository than this diff. Run fix with --source for it."})
		}
	}
	p.Left, p.Notes, p.Sources = append(p.Left, other.Left...), append(p.Notes, other.Notes...), p.Sources+other.Sources
	p.Unmatched = slices.DeleteFunc(p.Unmatched, func(name string) bool { return !slices.Contains(other.Unmatched, name) })
}

// makeIn is [Make] for the sources in one checkout, or with "" in none.
func makeIn(ctx context.Context, root string, sources []Source, names []string) (*Result, error) {
	p := &fixer{
		Result: &Result{files: newFiles(root)}, ctx: ctx, syntax: newSyntax(), sourcesIn: map[string][]*source{}, names: map[string]bool{},
		areas: map[string]*area{}, searched: map[string]error{}, remarked: map[remarkKey]bool{},
	}
	for _, s := range slices.Concat(sources, otherWorkspaces(ctx, sources)) {
		if err := p.addSource(s); s.Input != nil {
			if err != nil {
				return nil, err
			}
			p.Sources, p.Commit = p.Sources+1, s.Commit
		}
	}
	if err := p.choose(names); err != nil {
		return nil, err
	}
	var drifts []*drift
	for _, s := range p.sources {
		drifts = append(drifts, p.triage(s)...)
	}
	p.fixValues(slices.DeleteFunc(slices.Clone(drifts), func(d *drift) bool { return !p.chosen(d.resource.Resource) }))
	p.accountForValues(drifts)
	p.unignoreAll()
	for _, s := range p.sources {
		p.accountForRest(s)
	}
	if root != "" {
		p.withoutCheckout(tfmodule.RealPath(root) + string(filepath.Separator))
	}
	return p.Result, ctx.Err()
}

// withoutCheckout makes the paths in remarks relative to the repository.
func (p *Result) withoutCheckout(prefix string) {
	for _, remarks := range [][]Remark{p.Edits, p.Left, p.Notes} {
		for i := range remarks {
			remarks[i].Text = strings.ReplaceAll(remarks[i].Text, prefix, "")
			for j, detail := range remarks[i].Details {
				remarks[i].Details[j] = strings.ReplaceAll(detail, prefix, "")
			}
		}
	}
}

// explain judges the source as it now stands.
func (s *source) explain() []compare.Explanation {
	if s.Input != nil && s.explanations == nil {
		input := *s.Input
		input.Config = s.config
		s.explanations = compare.Explain(input, func(string, string) bool { return true })
	}
	return s.explanations
}
