package tfconfig

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// dataResult is the one place where a data source's result comes from. Its own arguments
// are not asked for here, and the caller adds the reference.
func (e *Evaluator) dataResult(r *Instance, name string) tfeval.Value {
	d := r.Expansion.Block
	if v, fresh := e.lookedUp(r, name); fresh {
		return v
	}
	if v, found := e.stored(r, name); found && e.readAsWritten(r) {
		return v
	}
	return tfeval.UnknownOf(compare.UnknownDataSource, d.Name+" is read only when Terraform runs")
}

// readAsWritten reports whether the result in state was read with today's arguments.
func (e *Evaluator) readAsWritten(r *Instance) bool {
	d := r.Expansion.Block
	return e.once(&r.arguments, symbol{kind: d.Name}, d.Range, func() tfeval.Value {
		differs := func(name string) bool { return e.compareWritten(r, name) < sameAsSet }
		return tfeval.Known(cty.BoolVal(!slices.ContainsFunc(writtenArguments(d.Body), differs)))
	}).Exact == cty.True
}

// DataSourcesAt describes the instances at a reference's address, if that is a data source's.
func (e *Evaluator) DataSourcesAt(address string) (sources []compare.DataSource) {
	pattern, valid := addrs.Parse(address)
	if !valid || !isData(pattern) {
		return nil
	}
	for _, r := range e.instancesAt(e.Root, pattern) {
		e.Allow(WorkPerNew)
		sources = append(sources, e.dataSource(r))
	}
	return sources
}

func (e *Evaluator) dataSource(r *Instance) compare.DataSource {
	return compare.DataSource{Position: tfmodule.Position(r.Expansion.Block.Range), Arguments: e.dataArguments(r), DependsOn: e.dependsOn(r)}
}

// dataArguments stands for all of them: Terraform defers the read unless it knows each in whole.
func (e *Evaluator) dataArguments(r *Instance) compare.Setting {
	d := r.Expansion.Block
	all := tfeval.Known(cty.True)
	for _, name := range writtenArguments(d.Body) {
		v := e.written(d.Body, name, r.Scope())
		if all.IsKnown() && !v.IsKnown() {
			all = v.AsUnknown().Referring(all)
		}
		all = all.DerivedFrom(v)
	}
	return e.setTo("", all).setting
}
