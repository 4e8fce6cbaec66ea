package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
)

// ReviewAll reviews each root module. It reads no state.
func ReviewAll(ctx context.Context, roots []sources.Unit) *report.Report {
	r := &report.Report{OfCode: true, Hints: []string{"Neither state nor Azure was read: azdrift scan says what the next apply would do."}}
	type place struct {
		rule     string
		position compare.Position
		address  string
	}
	reported, missing := map[place]bool{}, missingModules{index: map[string]int{}, seen: map[string]bool{}}
	for _, root := range roots {
		environments := root.WithEnvironments(ctx)
		source := environments[0]
		reviewed := report.Source{Name: source.Name, Health: report.Healthy, Commit: source.Commit}
		if reason := cmp.Or(source.Excluded, source.Entry.Skip); reason != "" || source.TFDir == "" {
			reviewed.Health, reviewed.Notes = report.Excluded, []string{"not reviewed: " + cmp.Or(reason, "it has no tf_dir")}
			r.Sources = append(r.Sources, reviewed)
			continue
		}
		result, err := reviewEach(ctx, environments)
		if err != nil {
			reviewed.Health, r.Errors = report.Failed, append(r.Errors, report.ErrorOf(source.Name, err))
		}
		for _, call := range result.Missing {
			reviewed.Health = report.Partial
			missing.add(&source, call)
		}
		// Sources share directories and modules, and a line is fixed once.
		for _, f := range result.Findings {
			if at := (place{f.Rule, f.Position, f.Address}); !reported[at] {
				f.Commit = reviewed.Commit
				reported[at], r.Findings = true, append(r.Findings, f)
			}
		}
		reviewed.Checked, reviewed.Notes = result.Reviewed, result.Undecided
		r.Sources = append(r.Sources, reviewed)
	}
	r.Errors = append(r.Errors, missing.errors()...)
	r.Finish()
	return r
}

// missingModules has one error for each package, however often and wherever it is called.
type missingModules struct {
	first []report.Error
	calls []int
	index map[string]int
	seen  map[string]bool
}

func (m *missingModules) add(source *sources.Unit, call missingCall) {
	if m.seen[call.Why] {
		return
	}
	key := cmp.Or(call.remotePackage, call.Why)
	if _, known := m.index[key]; !known {
		hint := "terraform get installs modules; --fetch-modules fetches those that it can reach"
		if source.FetchModules {
			hint = "check the module's source and version, and the token for its host; or install it with terraform get"
		}
		m.index[key], m.calls = len(m.first), append(m.calls, 0)
		m.first = append(m.first, report.Error{Source: source.Name, Message: call.Why + ", so it was not reviewed", Hint: hint})
	}
	m.seen[call.Why] = true
	m.calls[m.index[key]]++
}

func (m *missingModules) errors() []report.Error {
	for i, calls := range m.calls {
		if calls > 1 {
			m.first[i].Message += fmt.Sprintf("; nor were the other calls into its package (%d)", calls-1)
		}
	}
	return m.first
}

// reviewEach joins the reviews of one root module's environments, and returns the first error.
func reviewEach(ctx context.Context, environments []sources.Unit) (all moduleReview, first error) {
	for i := range environments {
		result, err := reviewRoot(ctx, &environments[i])
		all.Findings, all.Missing = append(all.Findings, result.Findings...), append(all.Missing, result.Missing...)
		all.Reviewed, first = max(all.Reviewed, result.Reviewed), cmp.Or(first, err)
		for _, note := range result.Undecided {
			if !slices.Contains(all.Undecided, note) {
				all.Undecided = append(all.Undecided, note)
			}
		}
	}
	return all, first
}

func reviewRoot(ctx context.Context, root *sources.Unit) (moduleReview, error) {
	if err := cmp.Or(root.Err, root.ConfigErr); err != nil {
		return moduleReview{}, err
	}
	options := root.ConfigOptions()
	options.Fetch = root.ModuleFetcher(func(string, error) {}) // The result lists what is missing.
	return reviewModule(ctx, root.Name, options)
}
