package tfeval

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Dialect is what Terragrunt's language has besides Terraform's.
type Dialect struct {
	// Dir is where the relative paths of file functions start.
	Dir string
	// Function returns nil for a name that is Terraform's, or nobody's.
	Function func(name string) Function
}

// Function is one that a [Dialect] adds. Its arguments may be unknown.
type Function func(args []Value, at hcl.Range) Value

func (d *Dialect) function(name string) func(call) Value {
	if d == nil || d.Function == nil {
		return nil
	}
	if f := d.Function(name); f != nil {
		return func(c call) Value { return f(c.args, c.at) }
	}
	return nil
}

// forTemplate is the dialect of a template file, which has only Terraform's functions.
func (d *Dialect) forTemplate() *Dialect {
	if d == nil {
		return nil
	}
	return &Dialect{Dir: d.Dir}
}

// layers returns what a function's path can stand for.
func (c call) layers(path string) []string {
	if c.dialect == nil || filepath.IsAbs(path) {
		return c.loader.Options.Layers(path)
	}
	return []string{filepath.Join(c.dialect.Dir, path)}
}

// Pieces returns the strings and unknowns that a [Dialect]'s templates joined into a
// value, or else the value itself. Most of a text is known, though a piece is not.
func (e *Evaluator) Pieces(v Value, at hcl.Range) (pieces []Value) {
	if v.pieces == nil || !e.Spend(len(*v.pieces), at) {
		return []Value{v}
	}
	for _, piece := range *v.pieces {
		pieces = append(pieces, e.Pieces(piece, at)...)
	}
	return pieces
}

// Splice says that a piece of generated text became all or part of a literal. The
// literal then has the piece's history, and is unknown if the piece is.
func (e *Evaluator) Splice(literal hclsyntax.Expression, piece Value) {
	if e.spliced == nil {
		e.spliced = map[hclsyntax.Expression][]Value{}
	}
	e.spliced[literal] = append(e.spliced[literal], piece)
}

func (e *Evaluator) withSpliced(v Value, literal hclsyntax.Expression) Value {
	for _, piece := range e.spliced[literal] {
		if !piece.IsKnown() {
			return piece.AsUnknown()
		}
		v = v.DerivedFrom(piece)
	}
	return v
}
