package sources_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
)

const (
	module  = account + "variable \"sku\" {}\n"
	partial = module + "terraform {\n backend \"local\" {}\n}"
	tree    = "[[source]]\nrecursive = true\n"
)

// repository writes files that are given as NAME or NAME=TEXT. By its name, a file is a
// root module, a state, or a var file.
func repository(t *testing.T, text string, names ...string) *settings.Settings {
	t.Helper()
	dir := t.TempDir()
	for _, item := range append(slices.Clip(names), "azdrift.toml="+text) {
		name, text, hasText := strings.Cut(item, "=")
		if !hasText {
			text = map[string]string{".tf": module, ".tfstate": emptyState, ".tfvars": `sku = "LRS"`, ".json": `{"sku": "LRS"}`}[filepath.Ext(name)]
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	s, err := settings.Load(filepath.Join(dir, "azdrift.toml"), settings.Names{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// inputs gives each unit as its name, its state's file and its arguments. A guess has a "?".
func inputs(t *testing.T, s *settings.Settings, units []sources.Unit) (lines []string) {
	for _, u := range units {
		if u.Err != nil {
			lines = append(lines, u.Name+" failed: "+u.Err.Error())
			continue
		}
		a := u.Arguments(t.Context())
		line := slices.Concat([]string{u.Name, filepath.Base(u.Entry.Where)}, a.BackendConfig, []string{"|"}, a.VarFiles, a.Vars)
		for _, arg := range u.Environment.Vars {
			if arg.Guess || u.Environment.StateGuessed {
				line = append(line, "?")
				break
			}
		}
		lines = append(lines, strings.Join(append(line, u.Environment.Notes...), " "))
	}
	for i := range lines {
		lines[i] = strings.ReplaceAll(filepath.ToSlash(lines[i]), filepath.ToSlash(filepath.Dir(s.Path))+"/", "")
	}
	slices.Sort(lines)
	return lines
}

func workspaces(dir string, names ...string) (files []string) {
	for _, name := range names {
		files = append(files, dir+"/terraform.tfstate.d/"+name+"/terraform.tfstate")
	}
	return append(files, dir+"/main.tf")
}

// backends has a root module app whose states are dev.tfstate and prod.tfstate, and
// for each the files of a pattern. The first is the backend's.
func backends(patterns ...string) []string {
	files := []string{"app/main.tf=" + partial}
	for _, env := range []string{"dev", "prod"} {
		files = append(files, "app/"+env+".tfstate", fmt.Sprintf(patterns[0]+`=path = "%[1]s.tfstate"`, env))
		for _, pattern := range patterns[1:] {
			files = append(files, fmt.Sprintf(pattern, env))
		}
	}
	return files
}

func both(line string) []string {
	return []string{strings.ReplaceAll(line, "ENV", "dev"), strings.ReplaceAll(line, "ENV", "prod")}
}

type layoutCase struct {
	settings, only string
	files, want    []string
}

func checkLayouts(t *testing.T, cases map[string]layoutCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.settings == "" {
				c.settings = tree
			}
			s, err := sources.Flags{Only: c.only}.Apply(repository(t, c.settings, c.files...))
			if err != nil {
				t.Fatal(err)
			}
			units := resolve(t, sources.Options{Settings: s, Only: c.only})
			got := inputs(t, s, units)
			if diff := cmp.Diff(c.want, got); diff != "" || strings.Contains(fmt.Sprint(got), "CANARY") {
				t.Error(diff)
			}
			// A pass over some states must find them as a full one does.
			resolver := sources.Open(sources.Options{Settings: s})
			defer resolver.Close()
			for _, u := range slices.DeleteFunc(units, func(u sources.Unit) bool { return u.Err != nil }) {
				if named := inputs(t, s, resolver.Named(t.Context(), s.Sources, []string{u.Name})); !slices.Contains(got, named[0]) {
					t.Errorf("by its name alone: %s", named[0])
				}
			}
		})
	}
}

func TestLayoutsArePairedByName(t *testing.T) {
	checkLayouts(t, map[string]layoutCase{
		"a folder for each": {
			files: append(backends("app/env/%s/backend.tfvars", "app/env/%s/terraform.tfvars", "app/env/%s/backend.ini=subscription=DEV one"), "app/env/dev/more.tfvars=other = 1", "app/env/dev/old.tfvars"),
			want: []string{
				"app/env:dev dev.tfstate env/dev/backend.tfvars | env/dev/terraform.tfvars env/dev/more.tfvars ?",
				"app/env:prod prod.tfstate env/prod/backend.tfvars | env/prod/terraform.tfvars ?",
			},
		},
		"side by side": {
			files: append(backends("app/%s.backend.tfvars", "app/%s.tfvars"), "app/common.tfvars", "app/prod-dr.tfvars", "app/backend.example.hcl=path = \"x\""),
			want:  both("app/env:ENV ENV.tfstate ENV.backend.tfvars | common.tfvars ENV.tfvars ?"),
		},
		"a folder for each kind": {
			files: backends("app/backends/backend-%s.hcl", "app/environments/%s.tfvars.json"),
			want:  both("app/env:ENV ENV.tfstate backends/backend-ENV.hcl | environments/ENV.tfvars.json ?"),
		},
		"beside the root module, among another's": {
			files: append(backends("config/%s/app.tfbackend", "config/%s/app.tfvars", "config/%s/db.tfvars", `config/%s/db.tfbackend=path = "x"`, "config/%s.tfvars=unrelated = 1"),
				"db/main.tf", "db/terraform.tfstate"),
			want: append(both("app/env:ENV ENV.tfstate ../config/ENV/app.tfbackend | ../config/ENV/app.tfvars ?"), "db terraform.tfstate |"),
		},
		"workspaces": {
			files: append(workspaces("stacks/app", "dev", "prod", "shared", "new"), "stacks/app/envs/dev.tfvars", "environments/prod.tfvars", "stacks/app/envs/shared.tfvars", "stacks/app/terraform.tfstate"),
			want: []string{
				"stacks/app terraform.tfstate |", "stacks/app/env:dev terraform.tfstate | envs/dev.tfvars ?", "stacks/app/env:new terraform.tfstate |",
				"stacks/app/env:prod terraform.tfstate | ../../environments/prod.tfvars ?", "stacks/app/env:shared terraform.tfstate | envs/shared.tfvars ?",
			},
		},
		"a root module for each": {
			files: []string{"envs/dev/main.tf", "envs/dev/terraform.tfstate", "envs/dev/dev.tfvars", "envs/prod/main.tf", "envs/prod/terraform.tfstate", "vars/prod.tfvars"},
			want:  []string{"envs/dev terraform.tfstate | dev.tfvars ?", "envs/prod terraform.tfstate | ../../vars/prod.tfvars ?"},
		},
		"one directory with no state of its own": {
			settings: "[[source]]\ntf_dir = 'app'", files: backends("app/%s.backend.tfvars", "app/%s.tfvars"),
			want: both("app/env:ENV ENV.tfstate ENV.backend.tfvars | ENV.tfvars ?"),
		},
		"the user names the backend": {
			settings: "[[source]]\ntf_dir = 'app'\nbackend_config = ['app/prod.backend.tfvars']", files: backends("app/%s.backend.tfvars", "app/%s.tfvars"),
			want: []string{"app prod.tfstate prod.backend.tfvars | prod.tfvars ?"},
		},
		"the user names the var files": {
			settings: "[[source]]\ntf_dir = 'app'\nworkspace = 'dev'\nvar_files = ['app/own.tfvars']", files: append(workspaces("app", "dev"), "app/dev.tfvars", "app/own.tfvars"),
			want: []string{"app terraform.tfstate | own.tfvars"},
		},
		"the state that terraform init chose keeps its name": {
			files: append(backends("app/%s.backend.tfvars", "app/%s.tfvars"), `app/.terraform/terraform.tfstate={"version":3,"backend":{"type":"local","config":{"path":"dev.tfstate"}}}`),
			want:  []string{"app dev.tfstate dev.backend.tfvars | dev.tfvars ?", "app/env:prod prod.tfstate prod.backend.tfvars | prod.tfvars ?"},
		},
		"an environment with no state, and a damaged one": {
			files: append(backends("app/%s.backend.tfvars"), `app/uat.backend.tfvars=path = "none"`, "app/qa.backend.tfvars=path = CANARY key"), only: "app",
			want: []string{
				"app/env:dev dev.tfstate dev.backend.tfvars |", "app/env:prod prod.tfstate prod.backend.tfvars |",
				"app/env:qa failed: app/qa.backend.tfvars:1: syntax error: Missing newline after argument",
				"app/env:uat failed: app/main.tf:5: the local backend's state file does not exist",
			},
		},
		"two environments name one state": {
			files: []string{"app/main.tf=" + partial, "app/s.tfstate", `app/a.backend.tfvars=path = "s.tfstate"`, `app/b.backend.tfvars=path = "./s.tfstate"`, "app/a.tfvars", "app/b.tfvars"},
			want:  []string{"app/env:a s.tfstate a.backend.tfvars | the backends of a and b both name this state, so it got the inputs of neither"},
		},
		"only one": {files: backends("app/%s.backend.tfvars"), only: "app/env:dev", want: []string{"app/env:dev dev.tfstate dev.backend.tfvars |"}},
		"states that the source lists": {
			settings: "[[source]]\nname = 's'\nstate = 'states/*'\ntf_dir = 'app'",
			files:    []string{"app/main.tf", "app/dev.tfvars", "app/prod.tfvars", "states/app-dev.tfstate", "states/app-prod.tfstate"},
			want:     both("s/app-ENV.tfstate app-ENV.tfstate | ENV.tfvars ?"),
		},
	})
}

func TestToolsDeclareEnvironments(t *testing.T) {
	t.Setenv("REGION", "CANARY")
	const workflow = "projects: [{dir: ./app/, workspace: prod, workflow: w}]\nworkflows:\n  w:\n    plan:\n      steps: "
	prod := append(workspaces("app", "prod"), "app/prod.tfvars", "app/a.tfvars", "app/vars/prod-x.tfvars")
	with := func(text string) []string { return append(slices.Clip(prod), text) }
	checkLayouts(t, map[string]layoutCase{
		"Atlantis, with anchors": {
			files: append(backends("app/%s.conf", "app/%s.tfvars"), "app/a.tfvars", `atlantis.yaml=
projects:
  - &p {name: app-one, dir: app, workflow: one}
  - {<<: *p, name: app-two, workflow: two}
workflows:
  one: {plan: {steps: [{init: {extra_args: [-backend-config, path=dev.tfstate, -backend-config=access_key=CANARY]}}, {plan: {extra_args: ["-var-file a.tfvars", -var, "'sku=CANARY b'", -var=other=1]}}]}}
  two: {plan: {steps: [{init: {extra_args: ['-backend-config="prod.conf"']}}, plan]}}`),
			want: []string{"app/env:one dev.tfstate path=dev.tfstate access_key=VALUE | a.tfvars sku", "app/env:prod prod.tfstate prod.conf |"},
		},
		"its own env folder": {
			files: append(with("atlantis.yaml=projects: [{dir: app, workspace: prod}, {dir: app, workspace: gone}]"), "app/env/prod.tfvars"),
			want:  []string{"app/env:gone failed: atlantis.yaml names the workspace gone, which has no state", "app/env:prod terraform.tfstate | env/prod.tfvars"},
		},
		"variables that the file sets": {
			files: with("atlantis.yaml=" + workflow + "[{env: {name: X, value: x}}, {plan: {extra_args: ['--var-file=vars/$WORKSPACE-${X}.tfvars']}}]"),
			want:  []string{"app/env:prod terraform.tfstate | vars/prod-x.tfvars"},
		},
		"a variable of the runner's": {
			files: with("atlantis.yaml=" + workflow + "[{plan: {extra_args: [-var-file=a.tfvars, -var-file=$REGION.tfvars]}}]"),
			want: []string{"app/env:prod terraform.tfstate | prod.tfvars a.tfvars ? " +
				"atlantis.yaml: what follows plan -var-file is known only when it runs, or is outside the repository"},
		},
		"a run step": {
			files: with("atlantis.yaml=" + workflow + "[{run: terraform plan -var-file=a.tfvars -var x=CANARY}]"),
			want:  []string{"app/env:prod terraform.tfstate | prod.tfvars ? atlantis.yaml: its workflow has a run step, which azdrift neither reads nor runs"},
		},
		"projects whose backend is not in the file": {
			files: append(backends("app/%s.conf"), `atlantis.yaml=
projects: [{name: dev, dir: app, workflow: dev}, {name: live, dir: app, workflow: prod}, {name: qa, dir: app, workflow: qa}, {name: uat, dir: app, workflow: uat}]
workflows:
  dev: {plan: {steps: [{init: {extra_args: [-backend-config=dev.conf]}}]}}
  prod: {plan: {steps: [{run: terraform init -backend-config=prod.conf}]}}
  uat: {plan: {steps: [{init: {extra_args: [-backend-config=dev.conf, -backend-config=$FILE]}}]}}`),
			want: []string{
				"app/env:dev dev.tfstate dev.conf |",
				"app/env:live failed: atlantis.yaml declares this project, but not which state it has: its workflow has a run step, which azdrift neither reads nor runs",
				"app/env:prod prod.tfstate prod.conf |",
				"app/env:qa failed: atlantis.yaml declares this project, but not which state it has: its workflow is on the Atlantis server",
				"app/env:uat failed: atlantis.yaml declares this project, but not which state it has: what follows init -backend-config is known only when it runs, or is outside the repository",
			},
		},
		"the root module's own state is not such a project's": {
			files: []string{"app/main.tf", "app/terraform.tfstate", "atlantis.yaml=projects: [{name: prod, dir: app, workflow: x}, {name: dev, dir: app, workflow: w}]\nworkflows: {w: {}}"},
			want:  []string{"app terraform.tfstate |", "app/env:prod failed: atlantis.yaml declares this project, but not which state it has: its workflow is on the Atlantis server"},
		},
		"but one that its name finds is": {
			files: append(backends("app/%s.backend.hcl"), "atlantis.yaml=projects: [{name: app-prod, dir: app}, {name: app-dev, dir: app}]"),
			want:  both("app/env:ENV ENV.tfstate ENV.backend.hcl |"),
		},
		"Digger": {
			files: with(`digger.yml=generate_projects: {blocks: [{include: "a*", workspace: prod}]}
workflows: {default: {env_vars: {commands: [{name: TF_VAR_sku, value_from: CANARY}]}, plan: {steps: [init, {plan: null, extra_args: [-var-file=a.tfvars]}]}}}`),
			want: []string{"app/env:prod terraform.tfstate | a.tfvars sku"},
		},
		"a value of the wrong kind": {
			files: with("digger.yml=\nprojects: CANARY"),
			want: []string{
				"app/env:prod terraform.tfstate | prod.tfvars ?",
				"digger.yml failed: digger.yml: line 2: a key is repeated, or a value is not of the kind that the tool takes",
			},
		},
		"two files that cannot be read": {
			files: append(with("digger.yml=projects: x"), "atlantis.yaml=projects: x"),
			want: []string{
				"app/env:prod terraform.tfstate | prod.tfvars ?",
				"atlantis.yaml failed: atlantis.yaml: line 1: a key is repeated, or a value is not of the kind that the tool takes",
				"digger.yml failed: digger.yml: line 1: a key is repeated, or a value is not of the kind that the tool takes",
			},
		},
		"aliases without end": {
			files: with("atlantis.yaml=a: &a [*a, *a]"),
			want: []string{
				"app/env:prod terraform.tfstate | prod.tfvars ?",
				"atlantis.yaml failed: atlantis.yaml: more than the limit of 500000 values, with its aliases written out",
			},
		},
	})
}

func TestPlaceholdersStandForEnvironments(t *testing.T) {
	const app = "[[source]]\ntf_dir = 'app'\n"
	files := append(backends("odd/x_%s/b.txt", "odd/v_%s.tfvars"), "odd/v_all.tfvars")
	checkLayouts(t, map[string]layoutCase{
		"in backend_config": {
			settings: app + "backend_config = ['odd/x_{env}/b.txt']\nvar_files = ['odd/v_{env}.tfvars']\nvars = { sku = '{env}' }", files: files,
			want: both("app/env:ENV ENV.tfstate ../odd/x_ENV/b.txt | ../odd/v_ENV.tfvars sku=ENV"),
		},
		"in a key, by the var files": {
			settings: app + "backend_config = ['path={env}.tfstate']\nvar_files = ['odd/v_all.tfvars', '{dir}/../odd/v_{env}.tfvars']", files: files,
			want: both("app/env:ENV ENV.tfstate path=ENV.tfstate | ../odd/v_all.tfvars ../odd/v_ENV.tfvars"),
		},
		"in state": {
			settings: tree + "name = '.'\nstate = '{root}/{env}.tfstate'\nvar_files = ['odd/v_{env}.tfvars']", files: files,
			want: both("app/env:ENV ENV.tfstate | ../odd/v_ENV.tfvars"),
		},
		"listed": {
			settings: app + "name = 'a'\nstate = 'app/{env}.tfstate'\nenvironments = ['prod']", files: files, want: []string{"a/env:prod prod.tfstate |"},
		},
		"for workspaces": {
			settings: app + "var_files = ['odd/v_{env}.tfvars']", files: append(workspaces("app", "dev", "prod"), "odd/v_dev.tfvars", "odd/v_prod.tfvars", "app/dev.tfvars"),
			want: both("app/env:ENV terraform.tfstate | ../odd/v_ENV.tfvars"),
		},
		"a root module without such files": {
			settings: tree + "backend_config = ['{dir}/{env}.b']\nvar_files = ['{dir}/{env}.v']", files: append(backends("app/%s.b", "app/%s.v"), "db/main.tf", "db/terraform.tfstate"),
			want: append(both("app/env:ENV ENV.tfstate ENV.b | ENV.v"), "db terraform.tfstate |"),
		},
		"a path that fits nothing": {
			settings: app + "var_files = ['none/{env}.tfvars']", files: files,
			want: []string{"app failed: nothing gives {env} a value: no file or state fits the path that it is in"},
		},
	})
}

func TestStatesPairWithTheRootsThatNameThem(t *testing.T) {
	blob := func(dir, settings string) string {
		return dir + "/main.tf=" + module + "terraform {\nbackend \"azurerm\" {\n" + strings.ReplaceAll(settings, ";", "\n") + "\n}\n}"
	}
	const (
		store  = `storage_account_name = "acct"; container_name = "state"`
		paired = "[[source]]\nname = 'e'\nstate = 'states/**'\ntf_dir = '**'"
		left   = " | left over: no root module's backend names this state"
	)
	files := []string{
		blob("app", store), `app/dev.backend.tfvars=key = "x/1"`, `app/prod.backend.tfvars=key = "x/2"`, "app/dev.tfvars", "states/x/1=" + emptyState,
		blob("db", store+`; key = "db.tfstate"`), "db/prod.tfvars", "states/db.tfstateenv:prod=" + emptyState, "states/old.tfstate",
	}
	checkLayouts(t, map[string]layoutCase{
		"by their backends": {settings: paired, files: files, want: []string{
			"e/app/env:prod failed: https://acct.blob.core.windows.net/state/x/2 is not among the states that were given",
			"e/db.tfstateenv:prod db.tfstateenv:prod | prod.tfvars ?", "e/old.tfstate old.tfstate" + left, "e/x/1 1 dev.backend.tfvars | dev.tfvars ?",
		}},
		"only one": {settings: paired, files: files, only: "e/x/1", want: []string{"e/x/1 1 dev.backend.tfvars | dev.tfvars ?"}},
		"by keys that a pipeline builds": {
			settings: paired,
			files: []string{
				blob("app", ""), blob("app-db", ""), blob("web", ""), "vars/prod.tfvars", "app/dev.tfvars",
				"states/team/app-dev.tfstate", "states/prod/app/terraform.tfstate", "states/app-db.prod.tfstate",
			},
			want: []string{
				"e/app-db.prod.tfstate app-db.prod.tfstate | ../vars/prod.tfvars ?", "e/prod/app/terraform.tfstate terraform.tfstate | ../vars/prod.tfvars ?",
				"e/team/app-dev.tfstate app-dev.tfstate | dev.tfvars ?", "e/web failed: web/main.tf:5: the azurerm backend has no storage_account_name",
			},
		},
		"a root module with no name": {
			settings: paired, files: []string{blob(".", ""), "aat.tfvars", "prod.tfvars", "states/aat/terraform.tfstate", "states/prod/terraform.tfstate", "states/other.tfstate"},
			want: []string{"e/aat/terraform.tfstate terraform.tfstate | aat.tfvars ?", "e/other.tfstate other.tfstate" + left, "e/prod/terraform.tfstate terraform.tfstate | prod.tfvars ?"},
		},
		"as two sources": {
			settings: "[[source]]\nname = 's'\nstate = 'app/*.tfstate'\n" + tree, files: backends("app/%s.backend.tfvars", "app/%s.tfvars"),
			want: both("s/ENV.tfstate ENV.tfstate ENV.backend.tfvars | ENV.tfvars ?"),
		},
		"states that cannot be listed": {
			settings: paired, files: files[:4], want: []string{"e failed: states/**: cannot be read: no such file or directory"},
		},
	})
}
