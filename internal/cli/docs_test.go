package cli

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/settings"
)

// manual returns the README and each page of docs, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	var paths []string
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/development/*.md"} {
		found, err := filepath.Glob("../../" + pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("no %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	pages := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var (
	shownCommand = regexp.MustCompile("(?m)(?:^|`|\\| |&& |run: |script: )azdrift ([a-z][^`\n|&#]*)")
	codeBlock    = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	inlineCode   = regexp.MustCompile("`[^`\n]+`")
	shownLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
)

func TestCommandsInTheManualExist(t *testing.T) {
	root := (&app{Host: Host{Stdout: io.Discard}}).root()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{}
	for path, text := range manual(t) {
		examples[path] = strings.Join(inlineCode.FindAllString(codeBlock.ReplaceAllString(text, ""), -1), "\n")
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			examples[path] += "\n" + block[2]
		}
	}
	for _, cmd := range root.Commands() {
		examples["help for "+cmd.Name()] = strings.ReplaceAll(cmd.Example, "  azdrift", "azdrift")
	}
	for where, text := range examples {
		for _, match := range shownCommand.FindAllStringSubmatch(text, -1) {
			cmd, words, err := root.Find(strings.Fields(match[1]))
			if err != nil || cmd == root {
				t.Errorf("%s: no such command: azdrift %s", where, match[1])
				continue
			}
			for _, word := range words {
				name, _, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
				if strings.HasPrefix(word, "--") && name != "help" && cmd.Flag(name) == nil {
					t.Errorf("%s: azdrift %s has no --%s", where, cmd.Name(), name)
				}
			}
		}
	}
}

func TestSettingsInTheManualLoad(t *testing.T) {
	for path, text := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			if block[1] != "toml" {
				continue
			}
			a := &app{configPath: filepath.Join(t.TempDir(), "azdrift.toml")}
			if err := os.WriteFile(a.configPath, []byte(block[2]), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := a.loadSettings(); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestEverySettingIsInTheManual(t *testing.T) {
	page := manual(t)["../../docs/settings.md"]
	var check func(reflect.Type)
	check = func(table reflect.Type) {
		if table.Kind() == reflect.Slice {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			return
		}
		for _, field := range reflect.VisibleFields(table) {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				if !strings.Contains(page, "`"+key+"`") && !strings.Contains(page, "["+key+"]") {
					t.Errorf("settings.md lacks %s", key)
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[settings.Settings]())
}

func TestLinksInTheManualLead(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^\w \n-]`)
	for path, text := range manual(t) {
		for _, link := range shownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			page, _ := os.ReadFile(target) // A directory has no headings.
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(page)), ""), " ", "-")
			if link[2] != "" && !strings.Contains(headings, "\n-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}
