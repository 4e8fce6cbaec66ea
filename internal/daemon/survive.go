package daemon

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

// Once makes one pass. As in the daemon, a panic makes it a failed one.
func Once(ctx context.Context, runner *pass.Runner) pass.Result {
	return survive(runner, nil, func() pass.Result { return runner.Run(ctx) })
}

// survive turns a panic into a failed pass. previous may be nil.
func survive(runner *pass.Runner, previous *report.Report, run func() pass.Result) (result pass.Result) {
	started := runner.Now()
	defer func() {
		if cause := recover(); cause != nil {
			// The value stays out of the log, since it could quote a state.
			origin, elsewhere := cause.(parallel.Panic)
			if !elsewhere {
				origin = parallel.Panic{Type: fmt.Sprintf("%T", cause), Stack: string(debug.Stack())}
			}
			runner.Logger.Error("panic during a pass", "panic", origin.Type, "stack", origin.Stack)
			result = pass.Result{Report: afterPanic(previous), Started: started, Finished: runner.Now()}
		}
	}()
	return run()
}

// afterPanic checks nothing, and keeps the findings that nobody has seen end.
func afterPanic(previous *report.Report) *report.Report {
	r := &report.Report{Errors: []report.Error{{
		Message: "a bug in azdrift stopped the pass; any findings shown are from an earlier one", Hint: "the log has the details",
	}}}
	if previous != nil {
		r.Findings, r.Sources = slices.Clone(previous.Findings), slices.Clone(previous.Sources)
	}
	for i := range r.Sources {
		if source := &r.Sources[i]; source.Health != report.Excluded {
			source.Health, source.Unchecked = report.Failed, source.Unchecked+source.Checked
			source.Checked, source.StateOnly = 0, 0
		}
	}
	r.Finish()
	return r
}
