package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/report"
)

const failNever = "never"

// outputFlags are those of every command that ends in a report.
type outputFlags struct {
	format, failOn choice
	strict         bool
	saved          savedReports
}

func (o *outputFlags) define(cmd *cobra.Command, failOn string) {
	o.format.defineFormat(cmd, "report", report.Formats()...)
	o.failOn.define(cmd, cmd.Flags(), "fail-on", failOn, "least `SEVERITY` that exits 2",
		string(compare.Critical), string(compare.Warning), string(compare.Info), failNever)
}

func (o *outputFlags) defineStrict(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 if anything that holds data was not fully verified")
}

// deliver prints a report and returns its exit code as an error.
func (a *app) deliver(r *report.Report, flags *outputFlags) error {
	options := a.textOptions()
	options.Now = a.Now()
	options.OmitErrors = !keptApart(a.Stdout, a.Stderr)
	a.logErrors(r.Errors, flags.format.value != "text")
	saved := a.save(r, flags.saved)
	if err := r.Write(a.Stdout, flags.format.value, options); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if flags.failOn.value != failNever && r.Reaches(compare.Severity(flags.failOn.value)) {
		return exitFindings
	}
	if unverified := r.Summary.Unverified(); flags.strict && unverified != "" {
		a.printErrors(report.Error{Message: "--strict: not everything that holds data was verified: " + unverified, Hint: "the report's summary has the reasons"})
		return exitIncomplete
	}
	return exitUnless(r.Complete && saved, nil)
}
