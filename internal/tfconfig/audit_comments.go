package tfconfig

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/compare"
)

// Comment is one line of a comment, with its markers.
type Comment struct {
	Text     string
	Position compare.Position
	// OnCall means that it stands on a call of the block's module.
	OnCall bool
}

func (s *surveyor) commentsOn(d *definition) []Comment {
	path, body := d.at.Filename, d.body.SrcRange
	text := s.draft.parsed[path].text
	if isJSON(path) {
		var block struct {
			Comment string `json:"//"`
		}
		_ = json.Unmarshal(body.SliceBytes(text), &block) // Only text is a comment.
		return commentLines(block.Comment, position(d.at))
	}
	if _, lexed := s.comments[path]; !lexed {
		s.comments[path] = comments(text, path, hcl.InitialPos)
	}
	var found []Comment
	top := d.at.Start.Line
	for _, token := range slices.Backward(s.comments[path]) {
		at := token.Range
		if at.Start.Line > body.End.Line {
			continue
		}
		comment := strings.TrimSuffix(string(token.Bytes), "\n")
		if _, leads := indentBefore(text, at.Start.Byte); at.Start.Line < top {
			if !leads || at.Start.Line+strings.Count(comment, "\n") < top-1 {
				break
			}
			top = at.Start.Line
		}
		found = append(commentLines(comment, position(at)), found...)
	}
	return found
}

func commentLines(text string, at compare.Position) []Comment {
	var lines []Comment
	for line := range strings.Lines(text) {
		lines = append(lines, Comment{Text: strings.TrimSpace(line), Position: at})
		at.Line++
	}
	return lines
}
