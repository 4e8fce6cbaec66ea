//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const moduleRoot = "../.."

// Set once by TestMain.
var (
	// prefix is where install.sh put Terraform and the provider.
	prefix        string
	azdriftBinary string
)

func TestMain(m *testing.M) {
	if err := runWithTools(m); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func runWithTools(m *testing.M) error {
	// Terraform mostly sleeps, so more tests than cores can run at once.
	if err := flag.Set("test.parallel", "12"); err != nil {
		return err
	}
	root, err := filepath.Abs(moduleRoot)
	if err != nil {
		return err
	}
	prefix = cmp.Or(os.Getenv("AZDRIFT_CONFORMANCE_PREFIX"), ".tools/conformance")
	if !filepath.IsAbs(prefix) {
		prefix = filepath.Join(root, prefix)
	}
	if _, err := os.Stat(terraformBinary()); err != nil {
		return fmt.Errorf("run internal/conformance/install.sh %s first: %w", prefix, err)
	}

	dir, err := os.MkdirTemp("", "azdrift-conformance")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	azdriftBinary = filepath.Join(dir, "azdrift")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", azdriftBinary, "./cmd/azdrift")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build azdrift: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

// noteSources lists the module's directories. go test cannot see that the binary
// is built from them, and would otherwise repeat a cached pass after a change.
var noteSources = sync.OnceValue(func() error {
	return filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != moduleRoot && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
})

func terraformBinary() string { return filepath.Join(prefix, "bin", "terraform") }
