package audit

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

const directiveWord = "azdrift:ignore"

// A directive starts its comment, so that prose about one is not one.
var directivePattern = regexp.MustCompile(`^[#/*\s]*azdrift: ?ignore\b[\s:=]*([\w-]*)[\s:,-]*(.*?)\s*(?:\*/)?$`)

// directive is a comment that silences one rule.
type directive struct {
	rule, reason string
	at           compare.Position
	// onCall means that it stands on a call of the block's module.
	onCall bool
}

// directivesOn finds those in the comments right above a block or inside it.
func (s *reviewer) directivesOn(d *tfmodule.Definition) []directive {
	path, body := d.Range.Filename, d.Body.SrcRange
	text := s.files[path].Text
	if tfmodule.IsJSON(path) {
		var block struct {
			Comment string `json:"//"`
		}
		_ = json.Unmarshal(body.SliceBytes(text), &block) // Only text is a comment.
		return directivesIn(block.Comment, tfmodule.Position(d.Range))
	}
	if _, lexed := s.comments[path]; !lexed {
		s.comments[path] = tfmodule.Comments(text, path, hcl.InitialPos)
	}
	var found []directive
	top := d.Range.Start.Line
	for _, token := range slices.Backward(s.comments[path]) {
		at := token.Range
		if at.Start.Line > body.End.Line {
			continue
		}
		comment := strings.TrimSuffix(string(token.Bytes), "\n")
		if _, leads := tfmodule.IndentBefore(text, at.Start.Byte); at.Start.Line < top {
			if !leads || at.Start.Line+strings.Count(comment, "\n") < top-1 {
				break
			}
			top = at.Start.Line
		}
		found = append(directivesIn(comment, tfmodule.Position(at)), found...)
	}
	return found
}

func directivesIn(comment string, at compare.Position) []directive {
	var directives []directive
	for line := range strings.Lines(comment) {
		if match := directivePattern.FindStringSubmatch(strings.Join(strings.Fields(line), " ")); match != nil {
			directives = append(directives, directive{rule: match[1], reason: match[2], at: at})
		}
		at.Line++
	}
	return directives
}

func (b *block) silence(rule string) *compare.Silence {
	for _, d := range b.directives {
		if d.rule == rule {
			return &compare.Silence{By: compare.SilencedByComment, Reason: cmp.Or(d.reason, "no reason is given") + " (" + d.at.String() + ")"}
		}
	}
	return nil
}

// checkDirectives finds a comment that names no rule. One on a module call is
// reported for the call alone.
func (b *block) checkDirectives() *flaw {
	var names []string
	for _, r := range rules {
		names = append(names, r.name)
	}
	for _, d := range b.directives {
		if d.onCall || slices.Contains(names, d.rule) {
			continue
		}
		found := &flaw{
			severity: compare.Warning, at: d.at,
			summary: "The comment silences nothing: it names no rule.",
			steps:   []string{"Name one of " + strings.Join(names, ", ") + "."},
		}
		distance := func(name string) int { return levenshtein.Distance(strings.ToLower(d.rule), name, nil) }
		if nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) }); distance(nearest) <= len(nearest)/3 {
			found.steps = []string{"Did you mean " + nearest + "? Write: # " + directiveWord + " " + nearest + " REASON"}
		}
		return found
	}
	return nil
}
