package remedy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/moves"
)

func finding(kind Kind) Finding {
	block, _ := addrs.Parse("t.a")
	return Finding{Source: "prod", Label: "t.a", Critical: true, Replaced: true, Remedy: &Remedy{
		Kind: kind, Address: "t.a", StateAddress: "t.old", ID: "/id", Variables: []string{"var.sku"},
		Edits: []Edit{{Attribute: "sku", Live: "ZRS"}},
		Move:  moves.Move{Block: "MOVED", Shift: &moves.Shift{Block: block, Label: "a_v2", Relabel: "RELABEL", ForEach: "FOR_EACH"}},
	}}
}

func text(findings ...Finding) string {
	var lines []string
	for _, step := range Steps(findings) {
		lines = append(lines, step.Text, step.Code)
	}
	return strings.Join(lines, "\n")
}

// inOrder reports whether text has all the parts, one after the other.
func inOrder(text string, parts []string) bool {
	for _, part := range parts {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}

func TestEveryKindHasSteps(t *testing.T) {
	const hold, plan = "Hold every", "terraform plan"
	kinds := map[Kind]struct {
		approvable bool
		says       []string
	}{
		Nothing:         {false, []string{"Nothing needs doing"}},
		Reconcile:       {true, []string{hold, `sku = "ZRS"`, plan}},
		Refresh:         {false, []string{"terraform apply -refresh-only -target=t.a"}},
		Inspect:         {true, []string{"must be replaced", plan}},
		Restore:         {true, []string{hold, "restore it in Azure", plan}},
		FollowMove:      {false, []string{hold, "terraform state rm t.old", "terraform import t.a /id", plan}},
		Adopt:           {false, []string{"terraform import t.a /id", plan}},
		KeepDeclared:    {true, []string{"put the declaration back", "terraform state rm t.old"}},
		CheckDeposed:    {true, []string{"copy out"}},
		ForgetDuplicate: {false, []string{hold, "terraform state rm t.old", plan}},
		ReimportDeposed: {false, []string{hold, "deposed", plan}},
		AddMovedBlock:   {false, []string{hold, "MOVED", plan}},
		UndoShift:       {false, []string{hold, "old order", "FOR_EACH", "to a_v2", "RELABEL", plan}},
		KeepName:        {true, []string{hold, `sku = "ZRS"`, "second resource", plan}},
		Untaint:         {true, []string{"terraform untaint t.old"}},
		DropTrigger:     {true, []string{hold, "replace_triggered_by", plan}},
		DropReplaceFlag: {true, []string{hold, "-replace", plan}},
		KeepDependency:  {true, []string{hold, "data source", plan}},
		AwaitConversion: {false, []string{hold, "ignore_changes = [sku]", "Wait", "-refresh-only", `sku = "ZRS"`, "out of ignore_changes", plan}},
		ApplyFirst:      {false, []string{hold, "terraform apply -target=", "depends_on", plan}},
		CheckVariables:  {false, []string{hold, "var files", plan}},
		CheckConversion: {false, []string{"accountMigrations/read"}},
		CheckPipeline:   {false, []string{hold, "var.sku", "-refresh-only", "azdrift resolve --source prod t.a"}},
		Allowed:         {false, []string{"drop the --allow"}},
	}
	if len(kinds) != len(playbooks) || len(kinds) != int(Allowed)+1 {
		t.Fatalf("%d kinds have a case, and %d have steps", len(kinds), len(playbooks))
	}
	for kind, want := range kinds {
		f := finding(kind)
		if got := text(f); !inOrder(got, want.says) || strings.Contains(got, "--allow t.a") {
			t.Errorf("kind %d: want %q in\n%s", kind, want.says, got)
		}
		f.SavedPlan = true
		if got := text(f); strings.Contains(got, "--allow t.a") != want.approvable || strings.Contains(got, hold) {
			t.Errorf("kind %d, saved plan: want approvable %v in\n%s", kind, want.approvable, got)
		}
	}
}

func TestCommandsQuoteWhatUsersWrote(t *testing.T) {
	const (
		hostile = "t.a[\"it's $(x) `y`; z\"]"
		quoted  = `'t.a["it'"'"'s $(x) ` + "`y`" + `; z"]'`
	)
	printed := 0
	for kind := range playbooks {
		for _, saved := range []bool{false, true} {
			f := finding(kind)
			f.Source, f.Label, f.Address, f.StateAddress, f.ID, f.Children = hostile, hostile, hostile, hostile, hostile, []string{hostile}
			f.Terraform = Terraform{Dir: hostile, Workspace: hostile, VarFiles: []string{hostile}, SavedPlan: saved}
			f.Unconfirmed, f.Edits[0].Stale = true, true
			got := text(f)
			if printed += strings.Count(got, quoted); strings.Contains(strings.ReplaceAll(got, quoted, ""), "$(x)") {
				t.Errorf("kind %d leaves it unquoted:\n%s", kind, got)
			}
		}
	}
	if printed == 0 {
		t.Error("no command has the address")
	}
}

func TestImportRunsAsTheSourceDoes(t *testing.T) {
	terraform := Terraform{Dir: "my dir", Workspace: "prod", VarFiles: []string{"a.tfvars"}, VarNames: []string{"token"}}
	const want = `TF_WORKSPACE=prod terraform -chdir='my dir' import -var-file=a.tfvars -var=token=VALUE 't.a[0]' /id`
	if got := terraform.importCommand("t.a[0]", "/id"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEditsAreWrittenAsHCL(t *testing.T) {
	for edit, want := range map[Edit]string{
		{Attribute: "size", Live: "64", Position: "main.tf:3"}:                 "size = 64  # main.tf:3",
		{Attribute: "on", Live: "true", Position: "a.tf:1", Through: "var.on"}: "on = true  # comes from var.on, a.tf:1",
		{Attribute: "version", Live: "7.0"}:                                    `version = "7.0"`,
		{Attribute: "sku", Live: "a\"\n${b}"}:                                  `sku = "a\"\n$${b}"`,
		{Attribute: "zones", Live: "1,2", List: true}:                          `zones = ["1", "2"]`,
		{Attribute: "backup.type", Live: "Continuous"}:                         `backup { type = "Continuous" }`,
		{Attribute: "body.sku.name", Live: "S0"}:                               `body.sku.name = "S0"`,
		{Attribute: "identity.#", Live: "1"}:                                   "# identity blocks: 1",
		{Attribute: "zone"}:                                                    "# leave out zone",
		{Attribute: "login", Live: "CANARY", Withheld: true, FromAzure: true}:  "# login: its value in Azure",
	} {
		f := finding(Reconcile)
		f.Edits = []Edit{edit}
		if steps := Steps([]Finding{f}); !slices.ContainsFunc(steps, func(s Step) bool { return s.Code == want }) {
			t.Errorf("want %s in %q", want, steps)
		}
	}
}

func TestReconcile(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*Finding)
		says  []string
		lacks string
	}{
		"state has the value":  {func(*Finding) {}, []string{"sku ="}, "-refresh-only"},
		"state lags":           {func(f *Finding) { f.Edits[0].Stale = true }, []string{"-refresh-only -target=t.a", "sku ="}, "azdrift resolve"},
		"a move is pending":    {func(f *Finding) { f.Edits[0].Stale, f.Untargetable = true, true }, []string{"-refresh-only"}, "-target"},
		"configuration agrees": {func(f *Finding) { f.Edits[0].Agrees = true }, []string{"terraform plan"}, "sku ="},
		"ignored":              {func(f *Finding) { f.Edits[0].Ignored = true }, []string{"sku =", "Only then take sku out"}, "auto-grow"},
		"auto-grow":            {func(f *Finding) { f.Edits[0].Ignored, f.Grown = true, true }, []string{"auto-grow"}, "Only then"},
		"unread":               {func(f *Finding) { f.Edits[0].Unread = true }, []string{"If ignore_changes lists sku"}, "Only then"},
		"ahead of Azure":       {func(f *Finding) { f.Edits[0].Ahead = true }, []string{"in Azure first"}, "-refresh-only"},
		"unconfirmed":          {func(f *Finding) { f.Unconfirmed = true }, []string{"terraform plan", "azdrift resolve"}, "in Azure first"},
		"a plain update":       {func(f *Finding) { f.Critical, f.Replaced, f.Updated = false, false, true }, []string{"right one, apply"}, "Hold"},
		"a critical update":    {func(f *Finding) { f.Replaced, f.Updated = false, true }, []string{"Hold"}, "right one, apply"},
	} {
		f := finding(Reconcile)
		c.edit(&f)
		if got := text(f); !inOrder(got, c.says) || strings.Contains(got, c.lacks) {
			t.Errorf("%s: want %q and no %q in\n%s", name, c.says, c.lacks, got)
		}
	}
}

func TestLongListsAreNotSpelledOut(t *testing.T) {
	var findings []Finding
	var names []string
	for i := range maxNames + 1 {
		f := finding(Reconcile)
		f.Address, f.Label, f.SavedPlan, f.Edits[0].Stale = fmt.Sprint("t.a", i), fmt.Sprint("t.a", i), true, true
		findings, names = append(findings, f), append(names, f.Address)
	}
	if got := text(findings[:maxNames]...); !inOrder(got, []string{"-target=t.a0", "-target=t.a4", "--allow t.a0", "--allow t.a4"}) {
		t.Errorf("five findings:\n%s", got)
	}
	if got := text(findings...); strings.Contains(got, "t.a0") || strings.Count(got, `sku = "ZRS"`) != 1 {
		t.Errorf("six findings:\n%s", got)
	}
	if got := SomeOf(names); got != "t.a0, t.a1, t.a2, t.a3, t.a4 and 1 more" {
		t.Errorf("got %s", got)
	}
}
