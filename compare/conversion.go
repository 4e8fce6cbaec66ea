package compare

import (
	"maps"
	"slices"
)

// foreseeConversion predicts, for a resource that is being converted, the plan that
// follows once that ends, unless today's plan is already worse.
func (r *resourceInstance) foreseeConversion() {
	rules, conversion := r.typ.Conversion, r.live.Conversion
	if rules == nil {
		return
	}
	target, certain := conversion.Target, true
	if conversion.Status != ConversionRunning || target == "" {
		// The body can show a conversion that the status doesn't, or not yet.
		target, certain = rules.UnderWay(r.live.Properties)
	}
	switch {
	case target != "": // Before a failure, which may be that of an earlier attempt.
		r.resource.Converting = true
		r.predictAfterConversion(target, certain || conversion.Status == ConversionFailed)
	case conversion.Status == ConversionFailed:
		if same(conversion.Target, r.live.Properties[rules.ARM]) {
			return // An old failure: a later attempt got there.
		}
		if len(r.causes) == 0 {
			r.effect = because(None, conversionFailed, "")
		}
		r.note("The conversion to %s failed: %s", conversion.Target, conversion.Reason)
	case conversion.Status != ConversionNone:
		r.resource.Converting = true
		if len(r.planned.Diffs) == 0 {
			r.effect = because(Unknown, conversionUnknown, "")
		}
		r.note("The status of its conversion is not known. %s", conversion.Reason)
	}
}

func (r *resourceInstance) predictAfterConversion(target string, certain bool) {
	after := maps.Clone(r.live.Properties)
	after[r.typ.Conversion.ARM] = target
	attributes := r.all(r.plannedAttributes(after))
	converted := &attributes[slices.IndexFunc(attributes, func(a attribute) bool { return r.typ.Converts(a.Name) })]
	from, to := r.liveValues[converted.Name], converted.live
	if same(from, to) {
		return // The conversion has landed, and only its status lags.
	}
	underWay := "A conversion from " + from + " to " + to + " is under way."
	if converted.sensitive {
		underWay = "A conversion is under way."
	}

	e, planned := r.effectOf(attributes, after)
	if len(r.planned.Diffs) > 0 && r.planned.Rule().Weight() >= planned.Rule().Weight() && (r.alarming() || !e.alarming()) {
		r.note("%s Apply nothing until it has ended.", underWay)
		r.awaited = same(converted.wanted, to) && len(r.diffs) == 1
		return
	}
	r.expect(e.alarming(), attributes) // Its end and a refresh may both fall before the next pass.
	if len(e.causes) == 0 {
		e = because(None, conversionHarmless, "")
	}
	e.outlook = underWay + " Once it ends, " + prediction(planned.Rule()) + "."
	if len(planned.Diffs) == 0 && converted.ignored {
		e.outlook = underWay + " ignore_changes covers it, so an apply leaves this " + r.typ.Noun + " alone."
	}
	for i := range e.diffs {
		if d := &e.diffs[i]; d.Attribute == converted.Name && !converted.sensitive {
			d.Live, d.ConvertingTo = from, to
		}
	}
	if !certain {
		e.note("Its status could not be read, so the target is inferred: %s is the only one possible. %s", to, r.live.Conversion.Reason)
	}
	r.effect = e
}
