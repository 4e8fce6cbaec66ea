package tftoken

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".terraformrc":                       "plugin_cache_dir = \"$HOME/x\"\ncredentials \"rc.test\" {\n  token = \"rc\"\n}\n",
		".terraform.d/credentials.tfrc.json": `{"credentials":{"login.test":{"token":"login"},"my-tfe.test":{"token":"older"}}}`,
		"broken.json":                        `{"credentials":CANARY`,
	} {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	environ := []string{"HOME=" + home, Variable("my-tfe.test") + "=variable", "TFE_TOKEN=hcp"}
	for host, want := range map[string]string{
		"My-TFE.test": "variable", "app.terraform.io": "hcp", "rc.test:443": "rc", "login.test": "login",
		"other.test": "", "my-tfe.test:8443": "", "sub.login.test": "",
	} {
		if token, err := Find(host, environ); err != nil || token.Reveal() != want {
			t.Errorf("%s: got %q, %v", host, token.Reveal(), err)
		}
	}
	_, err := Find("login.test", append(environ, "TF_CLI_CONFIG_FILE="+filepath.Join(home, "broken.json")))
	if err == nil || strings.Contains(err.Error(), "CANARY") {
		t.Errorf("a broken file gave %v", err)
	}
}
