package cli_test

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/secret"
	"github.com/azdrift/azdrift/internal/settings"
)

// These keys and flags are printed by nature. Any other must keep its value to itself.
var (
	// Names and remarks are there to be shown.
	printedWhole = []string{
		"source.name", "source.workspace", "source.exclude.reason", "notify.name", "locks.owner", "ignore.reason", "--source", "--workspace",
	}
	// A place is shown, and names its source, but never with credentials in it.
	printedAsPlace = []string{
		"source.state", "source.tf_dir", "source.var_files", "ledger.path", "cache_dir", "--state", "--tf-dir", "--var-file", "--config",
	}
)

// canaryWorld is a world with a server that takes messages and serves a repository.
type canaryWorld struct {
	*clitest.World
	url string
}

func newCanaryWorld(t *testing.T) canaryWorld {
	w := clitest.New(t)
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "ZRS")
	repo := gittest.Init(t, t.TempDir())
	repo.Commit(map[string]string{"prod/main.tf": ""})
	routes := http.NewServeMux()
	routes.Handle("/repo.git/", repo)
	routes.HandleFunc("/hook", func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(strings.ToUpper(string(body)), "CANARY") {
			t.Errorf("a message holds a secret: %s", body)
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	w.Environ = append(w.Environ, "CACHE_DIRECTORY="+w.Path("cache"))
	return canaryWorld{w, server.URL}
}

// secrets returns what to put in a key by mistake.
func (n canaryWorld) secrets(key string) []string {
	host := strings.TrimPrefix(n.url, "http://")
	inPlaces := []string{
		"http://user:CANARY@" + host + "/x?sig=CANARY", "user:CANARY@" + host + "/x", "sv=2024&sig=CANARY", "AccountName=a;AccountKey=a/CANARY==",
	}
	switch {
	case slices.Contains(printedWhole, key):
		return nil
	case slices.Contains(printedAsPlace, key):
		return inPlaces
	}
	return append(inPlaces, "ghp_CANARY", "CANARY==", "fetch --token CANARY")
}

// try runs what prints, sends and stores. In any case of letters, no secret may be left.
func (n canaryWorld) try(what string, commands ...[]string) {
	n.Helper()
	n.Must(os.RemoveAll(n.Path("ledger")))
	left := ""
	for _, args := range commands {
		out := n.Run(args...)
		left += out.Stdout + out.Stderr
	}
	_ = filepath.WalkDir(n.Path("ledger"), func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		left += string(text)
		return nil
	})
	if strings.Contains(strings.ToUpper(left), "CANARY") {
		n.Errorf("%s is repeated", what)
	}
}

var passAndDoctor = [][]string{{"run", "--once", "--format", "json", "--log-level", "debug"}, {"doctor"}}

type table = map[string]any

// settingsWith returns a file in which key is set, and nothing keeps it from being used.
func (n canaryWorld) settingsWith(key string, value any) string {
	source, exclude := table{"tf_dir": "prod"}, table{"state": "none", "reason": "r"}
	tables := map[string]table{
		"": {}, "source": source, "source.exclude": exclude, "ledger": {}, "locks": {}, "heartbeat": {}, "ignore": {"address": "none", "reason": "r"},
		"notify": {"type": "webhook", "url": n.url + "/hook"},
		"azure":  {"credential": "environment", "resource_manager": n.Azure.URL(), "authority": n.Azure.URL()},
	}
	dot := strings.LastIndex(key, ".")
	parent, name := tables[key[:max(dot, 0)]], key[dot+1:]
	switch name {
	case "url_env", "url_file":
		delete(parent, "url")
	case "subscription":
		delete(parent, "state")
	case "state":
		delete(parent, "tf_dir") // The source is then named after its state.
	case "ref", "token_env", "token_file", "token_host":
		source["repo"], source["state"] = n.url+"/repo.git", "prod/terraform.tfstate"
	}
	parent[name], source["exclude"] = value, []table{exclude}
	file := tables[""]
	for _, name := range []string{"azure", "ledger", "locks", "heartbeat"} {
		file[name] = tables[name]
	}
	for _, name := range []string{"source", "notify", "ignore"} {
		file[name] = []table{tables[name]}
	}
	text, err := toml.Marshal(file)
	n.Must(err)
	return string(text)
}

// keysOf maps each key of the settings to whether it takes a list.
func keysOf(t reflect.Type, prefix string) map[string]bool {
	keys := map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		name, of := field.Tag.Get("toml"), field.Type
		if of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		switch {
		case name == "" || name == "-":
		case of.Kind() == reflect.Struct && of != reflect.TypeFor[secret.Value]():
			maps.Copy(keys, keysOf(of, prefix+name+"."))
		default:
			keys[prefix+name] = of != field.Type
		}
	}
	return keys
}

func TestASecretInTheWrongKeyIsNotRepeated(t *testing.T) {
	t.Parallel()
	n := newCanaryWorld(t)
	n.Write("azdrift.toml", n.settingsWith("source.name", "prod"))
	if r := n.Report("run", "--once"); !r.Complete || r.Summary.Critical != 1 {
		t.Fatalf("the settings fail before a secret is put in: %+v", r.Output)
	}
	for key, isList := range keysOf(reflect.TypeFor[settings.Settings](), "") {
		for _, text := range n.secrets(key) {
			value := any(text)
			if isList {
				value = []string{text}
			}
			n.Write("azdrift.toml", n.settingsWith(key, value))
			n.try(fmt.Sprintf("%s = %q", key, text), passAndDoctor...)
		}
	}
	for _, line := range []string{"token_env = CANARY", "CANARY==", "ref = 0xCANARY", "ref = 1_CANARY", `ref = "CANARY`, "CANARY = 1\nCANARY = 2"} {
		n.Configure("[[source]]\n" + line)
		n.try(line, passAndDoctor...)
	}
}

func TestASecretInTheWrongFlagIsNotRepeated(t *testing.T) {
	t.Parallel()
	n := newCanaryWorld(t)
	n.Write("azdrift.toml", n.settingsWith("source.name", "prod"))
	for _, word := range strings.Fields(n.Run("run", "--help").Stdout) {
		if !strings.HasPrefix(word, "--") {
			continue
		}
		for _, text := range n.secrets(word) {
			n.try(word+"="+text, []string{"run", "--once", word + "=" + text})
		}
	}
	for _, text := range n.secrets("--tf-dir") {
		n.try("DIR "+text, []string{"scan", text})
	}
	for _, arg := range []string{"-var=password=CANARY", "--token CANARY", "---token=CANARY"} {
		n.try(arg, []string{"scan", arg})
	}
}

func TestASecretInTheWrongVariableIsNotRepeated(t *testing.T) {
	t.Parallel()
	n := newCanaryWorld(t)
	n.Write("azdrift.toml", n.settingsWith("source.name", "prod"))
	usual := n.Environ
	// TF_WORKSPACE is a name, and the variables for directories are places.
	for _, name := range []string{
		"AZDRIFT_CONFIG", "ARM_ENVIRONMENT", "ARM_TENANT_ID", "ARM_CLIENT_ID", "ARM_CLIENT_SECRET", "ARM_SUBSCRIPTION_ID",
		"ARM_CLIENT_SECRET_FILE_PATH", "ARM_CLIENT_ID_FILE_PATH", "ARM_CLIENT_CERTIFICATE", "ARM_CLIENT_CERTIFICATE_PATH", "TF_VAR_password",
	} {
		for _, text := range n.secrets(name) {
			n.Environ = append(slices.Clip(usual), name+"="+text)
			n.try(name+"="+text, passAndDoctor...)
		}
	}
}
