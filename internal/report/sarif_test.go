package report

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/azdrift/azdrift/compare"
)

// sarifValidator decodes the output. If $AZDRIFT_SARIF_SCHEMA names the OASIS
// schema, as it does in make integration, the output is held to that too.
func sarifValidator(t *testing.T) func(*Report) sarifRun {
	t.Helper()
	var schema *jsonschema.Schema
	if path := os.Getenv("AZDRIFT_SARIF_SCHEMA"); path != "" {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		schema = compiler.MustCompile(path)
	}
	return func(r *Report) sarifRun {
		t.Helper()
		r.Finish()
		var out bytes.Buffer
		if err := r.Write(&out, "sarif", Options{}); err != nil {
			t.Fatal(err)
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(out.Bytes()))
		if err == nil && schema != nil {
			err = schema.Validate(document)
		}
		var log sarifLog
		if err == nil {
			err = json.Unmarshal(out.Bytes(), &log)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, &out)
		}
		return log.Runs[0]
	}
}

func sarifFinding(address string) compare.Finding {
	return compare.Finding{
		Source: "prod", Address: address, ID: "/subscriptions/s/" + address, Severity: compare.Critical,
		Outcome: compare.Replace, Class: compare.ClassCrossZonal, Summary: "It goes.", Steps: []string{"Stop."},
	}
}

func TestSARIFTellsCleanFromIncomplete(t *testing.T) {
	render := sarifValidator(t)
	if run := render(&Report{}); !run.Invocations[0].ExecutionSuccessful || len(run.Results) != 0 {
		t.Errorf("a clean report: %+v", run)
	}
	failed := render(&Report{Errors: []Error{{Source: "dev", Message: "no state", Hint: "look"}}}).Invocations[0]
	if first := failed.Notifications[0]; failed.ExecutionSuccessful || first.Level != "error" || first.Message.Text != "dev: no state\nlook" {
		t.Errorf("an incomplete report: %+v", failed)
	}
}

func TestSARIFResults(t *testing.T) {
	hostile, silenced, audited := sarifFinding("a[\"[x](http://e) {0}\x1b\"]"), sarifFinding("b"), sarifFinding("c")
	silenced.Silenced = &compare.Silence{By: "ack", Reason: "planned"}
	audited.Severity, audited.Rule, audited.ID = compare.Info, "no-prevent-destroy", ""
	run := sarifValidator(t)(&Report{Findings: []compare.Finding{hostile, silenced, audited, audited}})

	prints := map[string]bool{}
	for i, want := range []string{"error replace/cross-zonal 0", "error replace/cross-zonal 1", "note no-prevent-destroy 0", "note no-prevent-destroy 0"} {
		result := run.Results[i]
		if got := result.Level + " " + run.Tool.Driver.Rules[result.RuleIndex].ID + " " + string(rune('0'+len(result.Suppressions))); got != want {
			t.Errorf("result %d is %q, want %q", i, got, want)
		}
		prints[result.PartialFingerprints["primaryLocationLineHash"]] = true
	}
	if len(prints) != 4 || len(run.Tool.Driver.Rules) != 2 {
		t.Errorf("fingerprints %v, rules %v", prints, run.Tool.Driver.Rules)
	}
	if text := run.Results[0].Message.Text; !strings.HasPrefix(text, `a["[x] (http://e) {{0}}\x1b"]: It goes.`) {
		t.Errorf("message %q", text)
	}
}

func TestSARIFFingerprintOutlastsAMove(t *testing.T) {
	render, f := sarifValidator(t), sarifFinding("a")
	before := render(&Report{Findings: []compare.Finding{f}}).Results[0].PartialFingerprints
	f.Address, f.ID, f.Position = "module.m.a", strings.ToUpper(f.ID), compare.Position{File: "main.tf", Line: 9}
	after := render(&Report{Findings: []compare.Finding{f}}).Results[0].PartialFingerprints
	if key := "primaryLocationLineHash"; before[key] == "" || before[key] != after[key] {
		t.Errorf("%v became %v", before, after)
	}
}

func TestSARIFLocationsStartAtTheCheckout(t *testing.T) {
	render, root := sarifValidator(t), t.TempDir()
	for _, dir := range []string{".git", "infra"} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "infra"))
	for _, c := range []struct {
		position compare.Position
		uri      string
		line     int
	}{
		{compare.Position{File: "main.tf", Line: 7}, "infra/main.tf", 7},
		{compare.Position{File: "../modules/a b#.tf", Line: 2}, "modules/a%20b%23.tf", 2},
		{compare.Position{File: filepath.Join(root, "x.tf"), Line: 3}, "x.tf", 3},
		{compare.Position{File: "../../outside/y.tf", Line: 4}, "y.tf", 4},
		{compare.Position{File: "TF_VAR_sku"}, "infra/prod", 1},
	} {
		f := sarifFinding("a")
		f.Changes = []compare.Change{{Attribute: "sku", Position: c.position}}
		got := render(&Report{Findings: []compare.Finding{f}}).Results[0].Locations[0].Physical
		if got.Artifact.URI != c.uri || got.Region.StartLine != c.line {
			t.Errorf("%s is at %+v, want %s:%d", c.position, got, c.uri, c.line)
		}
	}
}
