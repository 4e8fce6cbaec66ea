package tfplan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/internal/jsonpath"
)

// refusal says why input is not a usable plan.
type refusal struct{ message, hint string }

func (r *refusal) Error() string { return r.message }
func (r *refusal) Hint() string  { return r.hint }

const (
	showHint = "Run `terraform plan -out=tfplan`, then `terraform show -json tfplan | azdrift plan-check -`."
	// The wrapper of the setup-terraform action has printed around the JSON.
	noiseHint = "Keep other output out of it; with setup-terraform, set terraform_wrapper: false."
)

var (
	errEmpty     = &refusal{"empty, so it holds no plan", "Check that `terraform show -json` succeeded."}
	errCut       = &refusal{"cut off before the end of the plan", "Check that `terraform show -json` ran to its end."}
	errNotJSON   = &refusal{"not a plan in JSON: it does not start with a JSON object", showHint + " " + noiseHint}
	errNotPlan   = &refusal{"JSON, but not a Terraform plan", showHint}
	errDirectory = &refusal{"a directory, not a plan", showHint}
	errBinary    = &refusal{
		"a binary plan or another zip archive, not JSON", "Run `terraform show -json PLANFILE | azdrift plan-check -`.",
	}
	errState = &refusal{
		"a Terraform state, not a plan", "Name the plan file: `terraform show -json PLANFILE`. To check a state, use `azdrift scan`.",
	}
	errEventStream = &refusal{"the event stream of `terraform plan -json`, which holds no values", showHint}
	errEncrypted   = &refusal{"encrypted by OpenTofu", "Run `tofu show -json PLANFILE | azdrift plan-check -`."}
	errFormat      = &refusal{"a plan in a format other than 0.x or 1.x", "Upgrade azdrift."}
	errTrailing    = &refusal{"more text follows the end of the plan", "Give each plan its own file. " + noiseHint}
	errEncoding    = &refusal{"not valid UTF-8", "Save it as UTF-8; in Windows PowerShell, use `>` rather than Set-Content."}

	errTooLarge      = &refusal{message: fmt.Sprintf("larger than the limit of %d MiB", maxSize>>20)}
	errValueTooLarge = &refusal{message: fmt.Sprintf("holds a value larger than the limit of %d MiB", maxValueSize>>20)}
	errTooMany       = &refusal{message: fmt.Sprintf("holds more than the limit of %d changes, prior objects and items of list variables", maxKept)}
	errTooDeep       = &refusal{message: fmt.Sprintf("nested deeper than the limit of %d levels", maxDepth)}
)

// damage is a fault in a plan's structure. It is given an offset on its way out.
type damage string

func (d damage) Error() string { return string(d) }

func unreadable(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot be read: %w", err)
}

// explain replaces a parser's error, whose text may quote a secret.
func explain(err error, offset int64) *refusal {
	known, isKnown := errors.AsType[*refusal](err)
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	_, isDamage := errors.AsType[damage](err)
	what := "not valid JSON"
	switch {
	case isKnown:
		return known
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case errors.Is(err, jsonpath.ErrEncoding):
		return errEncoding
	case isSyntax && strings.Count(string(syntax.JSONPointer), "/") >= maxDepth:
		return errTooDeep
	case isDamage || errors.Is(err, jsonpath.ErrShape) || errors.Is(err, jsonpath.ErrDuplicate):
		what = err.Error()
	}
	return &refusal{fmt.Sprintf("damaged near byte %d: %s", offset, what), "Run `terraform show -json` again, and leave its output as it is."}
}
