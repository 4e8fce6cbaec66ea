package tfconfig

import "testing"

func TestWorkspace(t *testing.T) {
	local := block("terraform", block(`backend "local"`, `path = "s/main.tfstate"`, `workspace_dir = "w"`))
	selected := files{".terraform/environment": "dev\n", "data/environment": "data"}
	for _, c := range []struct {
		backend   string
		files     files
		options   Options
		workspace string
	}{
		{"", nil, Options{}, "default"},
		{"", selected, Options{}, "dev"},
		{local, nil, Options{}, "default"},
		{local, selected, Options{Environ: []string{"TF_DATA_DIR=data"}}, "data"},
		{local, selected, Options{Environ: []string{"TF_WORKSPACE=env"}}, "env"},
		{local, selected, Options{Environ: []string{"TF_WORKSPACE=env"}, Workspace: "flag"}, "flag"},
	} {
		f := files{"root/main.tf": accountWith("terraform.workspace") + c.backend}
		for name, content := range c.files {
			f["root/"+name] = content
		}
		c.options.Dir = "root"
		if got := spell(f.setting(t, c.options)); got != c.workspace {
			t.Errorf("got workspace %s, want %s", got, c.workspace)
		}
	}
	if _, err := ReadBackend(t.Context(), Options{Dir: "root", Workspace: "../x"}, nil); err == nil {
		t.Error("a workspace that is a path was accepted")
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
