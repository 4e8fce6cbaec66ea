package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/remedy"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// remarkKey is a resource in one of the result's lists.
type remarkKey struct {
	list            *[]Remark
	source, address string
}

// remark adds to one of the result's lists, if the resource is among the chosen.
func (p *fixer) remark(list *[]Remark, r compare.Resource, text string, details ...string) {
	if p.chosen(r) {
		p.addRemark(list, r, text, details...)
	}
}

func (p *fixer) addRemark(list *[]Remark, r compare.Resource, text string, details ...string) {
	*list = append(*list, Remark{r.Source, r.Address, text, details})
	p.remarked[remarkKey{list, r.Source, r.Address}] = true
}

func (p *fixer) mentions(list *[]Remark, r compare.Resource) bool {
	return p.remarked[remarkKey{list, r.Source, r.Address}]
}

func (p *fixer) accountForValues(drifts []*drift) {
	hasOthers := map[*source]bool{}
	for _, d := range drifts {
		r := d.resource.Resource
		if d.location == nil {
			p.remark(&p.Left, r, d.describe(), d.refusal)
			continue
		}
		if _, known := hasOthers[d.source]; !known {
			hasOthers[d.source] = p.hasOtherEnvironments(d.source.dir)
		}
		// One that was not chosen but shares a value is listed too.
		text := d.name() + ": " + cmp.Or(d.Config, "not set") + " becomes " + cmp.Or(d.Live, "not set") + at(d.location.position)
		p.addRemark(&p.Edits, r, text, p.cautions(d, hasOthers[d.source])...)
	}
}

// cautions name what an edit may touch that no evaluation can see.
func (p *fixer) cautions(d *drift, hasOtherEnvironments bool) []string {
	var cautions []string
	if d.NotRead {
		cautions = append(cautions, "The value is the one in state: Azure was not read for it. If the code was edited on purpose, this takes that back.")
	} else if d.editedSinceApply() {
		cautions = append(cautions, "State does not have "+cmp.Or(d.Config, "the old value")+" either. If the code was edited ahead of Azure, "+
			"this takes that back: make the change in Azure first, then edit.")
	}
	f, dir := p.files.byName[d.location.position.File], d.source.dir
	if d.location.rootDefault != "" {
		cautions = append(cautions, "This is the default of "+d.location.rootDefault+". A pipeline that sets the variable needs the new value too.")
	}
	if d.location.owner == includedFile && terragrunt.IsGenerated(dir) {
		cautions = append(cautions, "Run terragrunt stack generate before the next plan.")
	} else if !tfmodule.Within(dir, f.path) && d.location.owner != includedFile {
		cautions = append(cautions, "The file lies outside the root module's directory. Check that no other root module is given it.")
	}
	if unread := p.areaOf(d.source).unreadList; unread != "" && tfmodule.IsConfiguration(d.location.position.File) {
		cautions = append(cautions, unread+" could not be read. Check that nothing there calls this module.")
	}
	if !tfmodule.IsVarFile(f.path) && hasOtherEnvironments {
		cautions = append(cautions, "The directory has other workspaces or variable files, which were not evaluated. Check that they want this value too.")
	}
	return cautions
}

// accountForRest judges the edited configuration, so that no danger that the
// edits leave goes unsaid.
func (p *fixer) accountForRest(s *source) {
	const seeSteps = "No edit of a value fixes this; azdrift scan has the steps."
	onState, notConfirmed := 0, 0
	for _, x := range s.explain() {
		r, f := x.Resource, x.Finding
		if r.NotConfirmed != "" && p.chosen(r) && r.Type != catalog.ResourceGroup {
			notConfirmed++
		}
		switch {
		case p.mentions(&p.Left, r):
		case f == nil || f.Outcome == compare.None:
			if r.Checked && r.Basis == compare.BasisState && p.chosen(r) {
				onState++
			}
		case s.onlyDefaultsInDoubt(f):
			p.remark(&p.Notes, r, "A variable's default says what is live, but state does not, so a pipeline may pass another value.",
				"Check the pipeline's plan. Once that is clean, run "+s.program()+" apply -refresh-only.")
		case len(f.Chain) > 0:
			p.remark(&p.Left, r, f.Summary, "The cause is in "+f.Chain[0].Address+at(f.Chain[0].Position)+": "+f.Chain[0].Text+". azdrift scan has the steps.")
		case f.Severity == compare.Critical || !slices.Contains([]compare.Outcome{compare.Update, compare.Delete}, f.Outcome):
			p.remark(&p.Left, r, f.Summary, seeSteps)
		case !p.mentions(&p.Notes, r):
			p.remark(&p.Notes, r, f.Summary, seeSteps)
		}
	}
	if notConfirmed > 0 {
		p.Notes = append(p.Notes, Remark{Source: s.Name, Text: fmt.Sprintf(
			"Azure was not read for %d of the resources, so a change made there would be missed; azdrift scan --all lists them.", notConfirmed)})
	}
	if onState > 0 {
		p.Notes = append(p.Notes, Remark{Source: s.Name, Text: fmt.Sprintf(
			"The configuration of %d of the resources is not wholly known, so state stood in for it; azdrift scan --all says why.", onState)})
	}
}

func at(position compare.Position) string {
	if position.File == "" {
		return ""
	}
	return " at " + position.String()
}

func someOf(names []string) string {
	return remedy.SomeOf(slices.Compact(slices.Sorted(slices.Values(names))))
}
