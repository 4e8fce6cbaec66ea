package state

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLocalGlobs(t *testing.T) {
	root := filepath.Join(t.TempDir(), "odd [dir] {*")
	for name, content := range map[string]string{
		"a/terraform.tfstate": serial(1), "a/terraform.tfstate.backup": serial(1), "a/terraform.tfstate.d/blue/terraform.tfstate": serial(1),
		"a/.terraform/terraform.tfstate": `{"version":3,"backend":{}}`, "a/.terraform/modules/m/terraform.tfstate": oldState,
		"b/terraform.tfstate": "", "b/main.tf": "terraform {}", "[ab].tfstate": serial(7), "a.tfstate": serial(1),
	} {
		writeFile(t, filepath.Join(root, name), content)
	}
	must(t, os.Symlink(root, filepath.Join(root, "b", "loop")))
	must(t, os.Symlink("a.tfstate", filepath.Join(root, "link.tfstate")))
	must(t, os.Symlink("gone", filepath.Join(root, "dangling.tfstate")))
	at := func(pattern string) map[string]string {
		return fates(t, Location{Address: filepath.Join(root, pattern)}, Options{})
	}

	equal(t, at("*/terraform.tfstate"), map[string]string{
		"a/terraform.tfstate": "read", "a/terraform.tfstate.d/blue/terraform.tfstate": "read blue", "b/terraform.tfstate": "skipped",
	})
	equal(t, at("**/*.tfstate*"), map[string]string{
		"a/terraform.tfstate": "read", "a/terraform.tfstate.d/blue/terraform.tfstate": "read blue", "b/terraform.tfstate": "skipped",
		"a/terraform.tfstate.backup": "skipped", "a/.terraform/terraform.tfstate": "skipped",
		"[ab].tfstate": "read", "a.tfstate": "read", "link.tfstate": "skipped", "dangling.tfstate": "error",
	})
	equal(t, at("a/terraform.tfstate.d"), map[string]string{"blue/terraform.tfstate": "read blue"})
	equal(t, at("[ab].tfstate"), map[string]string{"": "read"})
	equal(t, at("[ac].tfstate"), map[string]string{"a.tfstate": "read"})
}

func TestPlaceThatCannotBeEnteredIsAnErrorByName(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, "a", "terraform.tfstate"), serial(1))
	must(t, os.Symlink("knot", filepath.Join(root, "knot"))) // Unlike a mode, this stops root too.
	equal(t, fates(t, Location{Address: filepath.Join(root, "*", "terraform.tfstate")}, Options{}),
		map[string]string{"a/terraform.tfstate": "read", "knot": "error"})
}

func TestFileInMidWriteIsReadAgain(t *testing.T) {
	for _, partial := range []string{"", serial(2)[:20]} {
		path := filepath.Join(t.TempDir(), "terraform.tfstate")
		must(t, os.WriteFile(path, []byte(partial), 0o600))
		finish := time.AfterFunc(firstPause, func() { _ = os.WriteFile(path, []byte(serial(2)), 0o600) })
		read, _, err := fetch(t, Location{Address: path}, Options{}, "")
		finish.Stop()
		must(t, err)
		equal(t, read.Serial, 2)
	}
}
