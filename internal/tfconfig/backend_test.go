package tfconfig

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestWorkspaceAndLocalState(t *testing.T) {
	local := block("terraform", block(`backend "local"`, `path = "s/main.tfstate"`, `workspace_dir = "w"`))
	selected := files{".terraform/environment": "dev\n", "data/environment": "data"}
	for _, c := range []struct {
		backend         string
		files           files
		options         Options
		workspace, path string
	}{
		{"", nil, Options{}, "default", "terraform.tfstate"},
		{"", selected, Options{}, "dev", "terraform.tfstate.d/dev/terraform.tfstate"},
		{local, nil, Options{}, "default", "s/main.tfstate"},
		{local, selected, Options{Environ: []string{"TF_DATA_DIR=data"}}, "data", "w/data/terraform.tfstate"},
		{local, selected, Options{Environ: []string{"TF_WORKSPACE=env"}}, "env", "w/env/terraform.tfstate"},
		{local, selected, Options{Environ: []string{"TF_WORKSPACE=env"}, Workspace: "flag"}, "flag", "w/flag/terraform.tfstate"},
	} {
		f := files{"root/main.tf": accountWith("terraform.workspace") + c.backend}
		for name, content := range c.files {
			f["root/"+name] = content
		}
		c.options.Dir = "root"
		if got := spell(f.setting(t, c.options)); got != c.workspace {
			t.Errorf("got workspace %s, want %s", got, c.workspace)
		}
		if got, err := LocalState(c.options); err != nil || got != filepath.Join("root", c.path) {
			t.Errorf("got %s, %v, want %s", got, err, c.path)
		}
	}
	if path, err := LocalState(Options{Dir: "root", Workspace: "../x"}); err == nil {
		t.Errorf("a workspace led to %s", path)
	}
}

func TestRemoteBackendIsNamed(t *testing.T) {
	for want, f := range map[string]files{
		"azurerm": {"my dir/main.tf": block("terraform", `backend "azurerm" { access_key = "CANARY" }`)},
		"cloud":   {"my dir/main.tf": block("terraform", `cloud {}`)},
		"s3":      {"my dir/main.tf.json": `{"terraform": {"backend": {"s3": {}}}}`},
	} {
		f.enter(t)
		_, err := LocalState(Options{Dir: "my dir"})
		remote, ok := errors.AsType[*RemoteBackendError](err)
		if !ok || !strings.Contains(err.Error(), want+" backend") || strings.Contains(err.Error(), secret) {
			t.Fatalf("%s: got %v", want, err)
		}
		if !strings.HasSuffix(remote.Hint(), "state pull | azdrift scan 'my dir' --state -") {
			t.Errorf("got hint %s", remote.Hint())
		}
	}
}

func TestCloudHasNoDefaultWorkspace(t *testing.T) {
	for setting, want := range map[string]string{
		`name = "prod"`:  "prod",
		`tags = ["app"]`: "? terraform.workspace is not known: no workspace is selected",
	} {
		f := files{"main.tf": accountWith("terraform.workspace") + block("terraform", block("cloud", block("workspaces", setting)))}
		if got := spell(f.setting(t, Options{})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
