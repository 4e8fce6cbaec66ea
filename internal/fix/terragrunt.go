package fix

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

func (s *source) program() string {
	if s.evaluator.Unit != nil {
		return "terragrunt"
	}
	return "terraform"
}

// ownerInUnit corrects what [ownerOf] says of a file, for a Terragrunt unit.
func (e evaluation) ownerInUnit(file string, owner ownership) ownership {
	switch {
	case e.evaluator.Loader.Options.IsGenerated(file) || terragrunt.IsGenerated(e.evaluator.Loader.Options.RealPath(filepath.Dir(file))):
		return generatedFile
	case owner == sharedFile && !tfmodule.IsConfiguration(file):
		return includedFile
	}
	return owner
}

// isEnvDefault reports whether a hop is the default of a get_env or of a feature.
func isEnvDefault(hop compare.Hop, setting compare.Setting) bool {
	return !strings.HasPrefix(hop.Name, "var.") && slices.Contains(setting.Defaults, hop.Name)
}

// inputAdditions offers to set, in a unit's own inputs, a variable that a value comes through.
func (e evaluation) inputAdditions(trail []compare.Hop, setting compare.Setting) (locations []location) {
	// An input would cut the value off from the pipeline or the other unit that gives it.
	isPassed := func(hop compare.Hop) bool { return hop.Position.Line == 0 || isEnvDefault(hop, setting) }
	if e.evaluator.Unit == nil || setting.Borrowed || slices.ContainsFunc(trail, isPassed) {
		return nil
	}
	object, body := e.evaluator.Unit.OwnInputs()
	for _, hop := range trail {
		name, isVariable := strings.CutPrefix(hop.Name, "var.")
		switch file := body.SrcRange.Filename; {
		case !isVariable || e.evaluator.Root.Node.Module.Definitions[hop.Name] == nil:
		case object != nil:
			locations = append(locations, e.objectAddition(object, name)...)
		case body.Attributes["inputs"] == nil && !tfmodule.IsJSON(file):
			end := body.SrcRange.End
			loc := e.locationAt(hcl.Range{Filename: file, Start: end}, textEdit{start: end.Byte, end: end.Byte})
			loc.before, loc.after = "\ninputs = {\n  "+name+" = ", "\n}\n"
			loc.position.Line += 2
			locations = append(locations, loc)
		}
	}
	return locations
}

// whyNotForUnits makes every unit that may read a file a source, so that a trial shows
// what an edit does to it. Where no trial could, it ends the sentence that says why.
func (p *fixer) whyNotForUnits(s *source, f *file) string {
	area, inGit := s.searchArea()
	switch {
	case s.evaluator.Unit == nil && !inGit:
		return ""
	case s.evaluator.Unit == nil:
	case inGit && !tfmodule.Within(area, f.path):
		return "outside the repository, where other units may read it. " + ownValue
	default:
		if reason := p.whyNotForEnvironments(s, f); reason != "" {
			return reason
		}
		for !tfmodule.Within(area, f.path) && area != filepath.Dir(area) {
			area = filepath.Dir(area)
		}
	}
	if _, done := p.searched[area]; !done {
		p.searched[area] = p.addUnits(s, area)
	}
	if err := p.searched[area]; err != nil && s.evaluator.Unit != nil {
		return "and the search for other units that read it failed: " + err.Error() + "."
	}
	return ""
}

// whyNotForEnvironments is for a unit that get_env gives several states. Unless the user
// has named more than one, only a file that is named after this one is its own.
func (p *fixer) whyNotForEnvironments(s *source, f *file) string {
	if slices.ContainsFunc(p.sourcesIn[s.dir], func(other *source) bool { return !maps.Equal(other.Options.Env, s.Options.Env) }) {
		return ""
	}
	selectors := s.evaluator.Unit.Selectors()
	inside, _ := filepath.Rel(s.dir, f.path) // Both are absolute.
	words := strings.FieldsFunc(filepath.ToSlash(inside), func(r rune) bool { return r == '/' || r == '.' })
	if len(selectors) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(selectors)), func(value string) bool { return slices.Contains(words, value) }) {
		return ""
	}
	return "which also serves the states of other values of " + someOf(slices.Collect(maps.Keys(selectors))) +
		". Give each of those a source with env, or set the value for this one alone."
}

func (p *fixer) addUnits(like *source, area string) error {
	if like.Options.Root != "" {
		area = "."
	}
	roots, err := discover.Roots(p.ctx, discover.Search{Checkout: like.Options.Root, Base: area, Pattern: "**", Env: like.Options.Env})
	for _, root := range roots {
		if !root.Unit || p.sourcesIn[like.Options.RealPath(root.Dir)] != nil {
			continue
		}
		options := like.Options
		options.Dir, options.Vars, options.Workspace = root.Dir, nil, ""
		_ = p.addSource(Source{Name: root.Name, Options: options}) // One that fails objects to an edit of what it has read.
	}
	return err
}

// backendDigest changes if an edit leads a unit to another state.
func backendDigest(ctx context.Context, options tfmodule.Options) string {
	sum := sha256.New()
	if backend, err := terragrunt.ReadBackend(ctx, options, nil); err == nil {
		for _, name := range tfmodule.PlaceSettings {
			fmt.Fprintf(sum, "%q", backend.Settings[name].Value.Reveal())
		}
	}
	return string(sum.Sum(nil))
}
