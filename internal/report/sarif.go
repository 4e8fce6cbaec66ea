package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

func init() { register("sarif", writeSARIF) }

// maxSARIFResults is the most that GitHub code scanning takes in one run.
const maxSARIFResults = 25000

// maxSARIFUnchecked keeps an outage from taking the file over GitHub's size limit.
const maxSARIFUnchecked = 1000

var sarifLevels = map[compare.Severity]string{compare.Critical: "error", compare.Warning: "warning", compare.Info: "note"}

func writeSARIF(w io.Writer, r *Report, _ Options) error {
	var run sarifRun
	run.Tool.Driver = sarifDriver{Name: "azdrift"}
	rules, root, repeats := &run.Tool.Driver.Rules, checkoutRoot(), map[string]int{}
	for i := range min(len(r.Findings), maxSARIFResults) {
		f := &r.Findings[i]
		result := sarifResultOf(f, root)
		result.RuleIndex = slices.IndexFunc(*rules, func(rule sarifRule) bool { return rule.ID == result.RuleID })
		if result.RuleIndex < 0 {
			result.RuleIndex, *rules = len(*rules), append(*rules, sarifRuleOf(f))
		}
		// GitHub reads only this key, and would else merge the results that share a line.
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", f.Source, cmp.Or(compare.Key(f.ID), f.Address), result.RuleID))
		hash := fmt.Sprintf("%x", sum[:8])
		repeats[hash]++
		result.PartialFingerprints = map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", hash, repeats[hash])}
		run.Results = append(run.Results, result)
	}
	run.Invocations = []sarifInvocation{r.sarifInvocation(len(r.Findings) - len(run.Results))}
	return WriteJSON(w, sarifLog{Schema: sarifSchema, Version: sarifVersion, Runs: []sarifRun{run}})
}

func (r *Report) sarifInvocation(omitted int) sarifInvocation {
	// GitHub can reject a run that failed, and every alert with it.
	confirmed := slices.ContainsFunc(r.Findings, func(f compare.Finding) bool { return !f.Unconfirmed })
	invocation := sarifInvocation{ExecutionSuccessful: r.Complete || r.Summary.Checked > 0 || confirmed}
	// In SARIF, a notification of level error means that the run failed.
	gap := "error"
	if invocation.ExecutionSuccessful {
		gap = "warning"
	}
	notify := func(level string, lines ...string) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(lines...)})
	}
	for _, e := range r.Errors {
		notify(gap, e.String(), e.Hint)
	}
	for _, resource := range r.Unchecked[:min(len(r.Unchecked), maxSARIFUnchecked)] {
		notify(gap, resource.Source+": "+resource.Address+" was not checked", resource.Reason)
	}
	if more := len(r.Unchecked) - maxSARIFUnchecked; more > 0 {
		notify(gap, plaintext.Count(more, "more resource")+" not checked. scan --all lists them.")
	}
	if omitted > 0 {
		notify("warning", plaintext.Count(omitted, "finding")+" left out for length. --format json has everything.")
	}
	notify("note", append([]string{r.verdict()}, r.caveats()...)...)
	return invocation
}

func sarifRuleID(f *compare.Finding) string {
	return cmp.Or(f.Rule, string(f.Outcome)+"/"+string(f.Class))
}

var outcomeTitles = map[compare.Outcome]string{
	compare.Replace:   "An apply destroys and recreates a resource",
	compare.Delete:    "An apply destroys a resource",
	compare.Create:    "An apply creates an empty resource in place of one that is gone",
	compare.Update:    "An apply changes a resource that holds data",
	compare.Blocked:   "prevent_destroy stops the plan",
	compare.PlanError: "The provider fails the plan",
	compare.None:      "An apply leaves the resource alone, but something is worth knowing",
}

// sarifRuleOf says nothing of the one finding, so that a rule reads the same in every run.
func sarifRuleOf(f *compare.Finding) sarifRule {
	title := cmp.Or(outcomeTitles[f.Outcome], "What an apply does is not known") + " (" + string(f.Class) + ")"
	if f.Rule != "" {
		title = "Lifecycle review: " + f.Rule
	}
	return sarifRule{
		ID: sarifRuleID(f), ShortDescription: sarifMessage(title), FullDescription: sarifMessage(title + "."),
		Help: sarifMessage("Each result says what to do. The text and Markdown reports have the same steps, with their code."),
	}
}

func sarifResultOf(f *compare.Finding, root string) sarifResult {
	lines := []string{f.Address + ": " + f.Summary}
	if f.Origin != nil {
		lines = append(lines, f.Origin.Text)
	}
	for _, l := range chainLines(f.Chain, false, "") {
		lines = append(lines, l.String())
	}
	for _, c := range f.Changes {
		v := valuesOf(c)
		sides := fmt.Sprintf("config %s, state %s, Azure %s", v.Config, v.State, v.Live)
		if c.Basis == compare.BasisPlan {
			sides = transition(c)
		}
		lines = append(lines, c.Attribute+": "+sides)
	}
	lines = append(lines, details(f)...)
	// A message's braces are doubled, which would spoil any HCL in it.
	if slices.ContainsFunc(f.Steps, func(step string) bool { return strings.ContainsAny(step, "{\n") }) {
		lines = append(lines, "What to do involves code: see the text or Markdown report.")
	} else {
		lines = append(lines, f.Steps...)
	}
	result := sarifResult{
		RuleID: sarifRuleID(f), Level: cmp.Or(sarifLevels[f.Severity], "warning"), Message: sarifMessage(lines...),
		Locations: []sarifLocation{sarifLocationOf(f, root)}, CodeFlows: sarifFlowsOf(f.Chain, root),
		Properties: sarifProperties{Source: f.Source, ID: f.ID, Steps: f.Steps},
	}
	if s := f.Silenced; s != nil {
		kind := "external"
		if s.By == compare.SilencedByComment {
			kind = "inSource"
		}
		result.Suppressions = append(result.Suppressions, sarifSuppression{kind, "accepted", plaintext.Line(s.Reason)})
	}
	return result
}

// sarifEscapes keep users' text from being read as a placeholder or a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(lines ...string) sarifText {
	var kept []string
	for _, line := range lines {
		if line != "" {
			kept = append(kept, sarifEscapes.Replace(plaintext.Line(line)))
		}
	}
	return sarifText{strings.Join(kept, "\n")}
}

// sarifLocationOf falls back on the source, since GitHub refuses a result without a file.
func sarifLocationOf(f *compare.Finding, root string) sarifLocation {
	position := f.Position
	for _, c := range f.Changes {
		if position.Line == 0 {
			position = c.Position
		}
	}
	if position.Line == 0 {
		position = compare.Position{File: f.Source, Line: 1}
	}
	return sarifLocationAt(f.Address, position, root)
}

// sarifFlowsOf leaves out the links that are in no file, for the same reason.
func sarifFlowsOf(chain []compare.Link, root string) []sarifCodeFlow {
	var flow sarifThreadFlow
	for _, link := range chain {
		if link.Position.Line > 0 {
			location := sarifLocationAt(link.Address, link.Position, root)
			location.Message = sarifMessage(chainLine{Address: link.Address, Text: link.Text}.String())
			flow.Locations = append(flow.Locations, sarifFlowLocation{location})
		}
	}
	if flow.Locations == nil {
		return nil
	}
	return []sarifCodeFlow{{[]sarifThreadFlow{flow}}}
}

func sarifLocationAt(address string, position compare.Position, root string) sarifLocation {
	location := sarifLocation{Logical: []sarifLogicalLocation{{FullyQualifiedName: address, Kind: "resource"}}}
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = relativeURI(position.File, root), position.Line
	return location
}

// checkoutRoot returns the top of the git checkout around the working directory,
// or else that directory. Code scanning resolves paths from there.
func checkoutRoot() string {
	start, _ := os.Getwd() // Without one, relativeURI keeps only file names.
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return start
}

// relativeURI keeps only the name of a file outside root.
func relativeURI(file, root string) string {
	absolute, _ := filepath.Abs(cmp.Or(file, "unknown")) // On failure, Rel fails too.
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		relative = filepath.Base(file)
	}
	segments := strings.Split(filepath.ToSlash(relative), "/")
	for i, segment := range segments {
		// A colon in the first segment would make it a scheme.
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return strings.Join(segments, "/")
}
