package discover

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Stored is a state that was listed, rather than reached through a backend.
type Stored struct {
	// Name is its path below the fixed part of what listed it, without a workspace.
	Name, Workspace string
	// Container is empty unless it is a blob.
	Container string

	where, account, key string
}

// StoredAt takes the fields of a state's entry.
func StoredAt(where, name, workspace string) Stored {
	s := Stored{Name: cmp.Or(name, path.Base(filepath.ToSlash(where))), Workspace: workspace, where: where, key: filepath.ToSlash(where)}
	if blob, err := locator.ParseBlob(where); err == nil {
		if s.Container, s.key = path.Base(blob.Container), blob.Path; blob.Cloud != "" { // An emulator stands for any account.
			s.account = blob.Account
		}
	} else if !locator.IsURL(where) {
		s.where = tfmodule.RealPath(where)
	}
	if at := strings.LastIndex(s.key, "env:"); at > 0 && !strings.Contains(s.key[at:], "/") {
		s.Name, s.key, s.Workspace = strings.TrimSuffix(s.Name, s.key[at:]), s.key[:at], s.key[at+len("env:"):]
	}
	return s
}

// Target is what a backend, complete or not, says about where its states are.
type Target struct {
	account, container, key string
	// places are those of any backend but azurerm.
	places []Place
}

// TargetOf needs no network.
func TargetOf(backend *tfmodule.Backend, setting Setting) Target {
	if backend.Type == "azurerm" {
		return Target{account: settingText(backend, "storage_account_name"), container: settingText(backend, "container_name"), key: Key(backend)}
	}
	setting.EveryWorkspace = true
	places, _ := Locate(backend, setting) // With none, it may be any state.
	return Target{places: places}
}

// Fit is how well a target names a state.
type Fit struct {
	// Length is how much of the state's address it gives. With none, it does not name the state.
	Length int
	// Sure means that the length is no accident, and Open that it names no state, and may be this one's.
	Sure, Open bool
	Workspace  string
}

// Fit takes a folder of files for a copy of a container.
func (t *Target) Fit(s *Stored) Fit {
	for _, place := range t.places {
		address := locator.Redact(place.Address.Reveal())
		if place.Host == "" && filepath.Base(address) == filepath.Base(s.where) {
			address = tfmodule.RealPath(address)
		}
		workspace, fits := place.Workspace, address == s.where
		if place.WorkspaceOf != nil && strings.HasPrefix(s.where, strings.TrimSuffix(address, "*")) {
			workspace, fits = place.WorkspaceOf(path.Base(s.where))
		}
		if fits {
			return Fit{Length: len(s.where), Sure: true, Workspace: workspace}
		}
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch {
	case len(t.places) > 0 || differ(t.account, s.account) || differ(t.container, s.Container):
		return Fit{}
	case t.key == "":
		return Fit{Open: true, Workspace: s.Workspace}
	case s.Container != "" && t.key == s.key:
		return Fit{Length: len(t.account + t.container + t.key), Sure: t.container != "" || len(significantWords(t.key)) > 0, Workspace: s.Workspace}
	case s.Container == "":
		for _, tail := range []string{path.Join(t.account, t.container, t.key), path.Join(t.container, t.key), path.Join(t.account, t.key), t.key} {
			if strings.HasSuffix("/"+s.key, "/"+tail) {
				return Fit{Length: len(tail), Sure: len(significantWords(tail)) > 0, Workspace: s.Workspace}
			}
		}
	}
	return Fit{}
}

// NameOf returns what a key says besides the root module's name.
func (e *Environments) NameOf(s *Stored) string {
	l, _ := e.module.labelOf(s.Name)
	return l.String()
}

// Settings returns what a backend lacks to lead to a blob.
func (s *Stored) Settings(backend *tfmodule.Backend) (args []tfmodule.VarArg) {
	for i, value := range []string{s.account, s.Container, s.key} {
		if name := addressSettings["azurerm"][i]; backend.Type == "azurerm" && s.Container != "" && value != "" && settingText(backend, name) == "" {
			args = append(args, tfmodule.VarArg{Assignment: name + "=" + value})
		}
	}
	return args
}
