package fix

import (
	"cmp"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// evaluation is a source as the edits so far leave it. It is the zero value for a
// configuration that could not be read.
type evaluation struct {
	config *compare.Config
	// declarations go by the address after moved blocks.
	declarations map[string]compare.Declaration
	// uses has a digest of every value that leaves the configuration.
	uses map[usage]string
	// explanations are worked out when first needed.
	explanations []compare.Explanation

	evaluator *tfconfig.Evaluator
	syntax    *syntax
}

// evaluate reads the edited revisions in place of the current ones, and keeps what it parses in parsed.
func (p *fixer) evaluate(s *source, edited map[*file]*revision, parsed map[string]tfmodule.File) (_ evaluation, err error) {
	state := s.State
	if s.Input != nil {
		state.Instances = s.Input.State
	}
	options, e := s.Options, evaluation{declarations: map[string]compare.Declaration{}, syntax: p.syntax}
	options.Parser = &tfmodule.Parser{Files: parsed, Read: func(name string) ([]byte, error) {
		f, err := p.files.open(name)
		if err != nil {
			return nil, err
		}
		if !s.reads[f] {
			s.reads[f], f.readers = true, append(f.readers, s)
		}
		return cmp.Or(edited[f], f.current).plain, nil
	}}
	defer tfeval.Recover(options, &err)
	if e.evaluator, err = tfconfig.Load(p.ctx, options, 0); err != nil {
		return evaluation{}, err
	}
	if e.config, err = e.evaluator.Declare(state); err != nil {
		return evaluation{}, err
	}
	if e.uses, err = readUses(p.ctx, options, len(state.Instances)); err != nil {
		return evaluation{}, err
	}
	for _, declaration := range e.config.Declarations {
		e.declarations[declaration.Address] = declaration
	}
	for _, declaration := range e.config.New {
		if declaration.Import != nil {
			e.declarations[declaration.Address] = declaration
		}
	}
	return e, nil
}

// addSource keeps a source that fails too, since it may depend on what it has read.
func (p *fixer) addSource(given Source) error {
	s := &source{Source: given, dir: given.Options.RealPath(given.Options.Dir), reads: map[*file]bool{}, drifts: map[usage]*drift{}}
	p.sources, p.sourcesIn[s.dir] = append(p.sources, s), append(p.sourcesIn[s.dir], s)
	clear(p.areas) // They leave out what sources read.
	var err error
	s.evaluation, err = p.evaluate(s, nil, p.syntax.files)
	return err
}
