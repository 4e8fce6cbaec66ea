package tfmodule

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/secret"
)

// Backend is where a root module keeps its state.
type Backend struct {
	// Type is the block's label, or "cloud". With no block it is "local".
	Type     string
	Position compare.Position
	// Declared says that the configuration has a backend or cloud block.
	Declared bool
	// Workspace is the selected one, or "".
	Workspace string
	// Settings are by name. Those of the nested block are "workspaces.name" and so on.
	Settings map[string]BackendSetting
	// OneWorkspace means that the configuration itself selects it.
	OneWorkspace bool
	// Terragrunt means that it is a unit's, and Private that its settings may hold
	// more than the project does.
	Terragrunt, Private bool
	// Hints are for the report.
	Hints []string
	// Selector is nil unless other states can be found by one.
	Selector *Selector

	// block has the settings before any override or record.
	block map[string]BackendSetting
}

// Selector is an environment variable whose default chose a unit's state, and is in
// the path of a file that the unit needs.
type Selector struct{ Name, Default, File string }

// BackendSetting is one argument of a backend. Any of them may be a secret.
type BackendSetting struct {
	Value secret.Value
	// Computed means that it is not a plain string, so Value is empty.
	Computed bool
	// Reason, if set, says why the value is not known.
	Reason string
	// FromUser means that whoever runs azdrift gave it, not the configuration.
	FromUser bool
}

// The settings of a backend that say where a state is, and those that sign in to it.
var (
	PlaceSettings = []string{
		"path", "workspace_dir", "storage_account_name", "container_name", "key", "environment", "address",
		"hostname", "organization", "workspaces.name", "workspaces.prefix",
	}
	CredentialSettings = []string{"access_key", "sas_token", "username", "password", "token"}
)

// Backend is [ReadBackend] without the memo.
func (l *Loader) Backend(overrides []VarArg) (*Backend, error) {
	root, err := l.readModule(l.Options.RootDir())
	if err != nil {
		return nil, err
	}
	b, err := l.BackendOf(root.Backend)
	if err != nil {
		return nil, err
	}
	return b, b.Complete(l, overrides)
}

// BackendOf reads a backend or cloud block, which may be nil.
func (l *Loader) BackendOf(block *hclsyntax.Block) (b *Backend, err error) {
	b = &Backend{Type: "local", Position: compare.Position{File: l.Options.RootDir()}, Settings: map[string]BackendSetting{}}
	if block != nil {
		b.Type, b.Position, b.Declared = block.Type, Position(block.TypeRange), true
		if block.Type != "cloud" {
			b.Type = block.Labels[0]
		}
		b.merge(block.Body, "", false)
	}
	b.Workspace, err = l.selectedWorkspace()
	return b, err
}

// Complete applies the overrides, or else what terraform init recorded.
func (b *Backend) Complete(l *Loader, overrides []VarArg) error {
	b.block = maps.Clone(b.Settings)
	// Overrides describe a new terraform init, which would drop the last one's.
	if len(overrides) == 0 {
		return b.readInitRecord(l)
	}
	for _, override := range overrides {
		if err := b.override(l, override); err != nil {
			return err
		}
	}
	return nil
}

// With returns the backend's block with other overrides, without reading its module again.
func (b *Backend) With(l *Loader, overrides []VarArg) (*Backend, error) {
	other := *b
	other.Settings = map[string]BackendSetting{}
	maps.Copy(other.Settings, b.block)
	for _, override := range overrides {
		if err := other.override(l, override); err != nil {
			return nil, err
		}
	}
	return &other, nil
}

func (b *Backend) merge(body *hclsyntax.Body, prefix string, fromUser bool) {
	for name, attribute := range body.Attributes {
		if object, isObject := attribute.Expr.(*hclsyntax.ObjectConsExpr); isObject && name == "workspaces" {
			for _, item := range object.Items {
				key, _ := LiteralText(item.KeyExpr)
				b.set(name+"."+key, item.ValueExpr, fromUser)
			}
			continue
		}
		b.set(prefix+name, attribute.Expr, fromUser)
	}
	if workspaces := FirstBlock(body, "workspaces"); workspaces != nil && prefix == "" {
		b.merge(workspaces.Body, "workspaces.", fromUser)
	}
}

func (b *Backend) set(name string, expr hclsyntax.Expression, fromUser bool) {
	if literal, isLiteral := expr.(*hclsyntax.LiteralValueExpr); isLiteral && literal.Val.IsNull() {
		delete(b.Settings, name)
		return
	}
	text, plain := LiteralText(expr)
	b.Settings[name] = BackendSetting{Value: secret.New(text), Computed: !plain, FromUser: fromUser}
}

func (b *Backend) override(l *Loader, override VarArg) error {
	if override.File == "" {
		key, text, _ := strings.Cut(override.Assignment, "=")
		if key = strings.TrimSpace(key); !IsIdentifier(key) {
			return errors.New("a backend setting is a file or KEY=VALUE")
		}
		b.Settings[key] = BackendSetting{Value: secret.New(text), Computed: override.Unknown, FromUser: !override.Discovered}
		return nil
	}
	// Until it proves to be a file, it may be a key or a token without its KEY=.
	if _, err := l.Stat(override.File); err != nil {
		return pathError("a file that backend_config or --backend-config names", err)
	}
	body, err := l.ParseFile(override.File, nil)
	if err == nil {
		// A file in a checkout says what the repository's authors want.
		b.merge(body, "", l.Options.Root == "" && !override.Discovered)
	}
	return err
}

// readInitRecord takes the settings that terraform init recorded, which include its
// -backend-config, and so are the ones that Terraform uses in this directory.
func (b *Backend) readInitRecord(l *Loader) error {
	if l.Options.Root != "" {
		return nil // A record that was committed is of somebody else's init.
	}
	path := filepath.Join(l.Options.DataDir(), StateFileName)
	text, err := l.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var record struct {
		Backend struct {
			Type   string
			Config map[string]json.RawMessage
		}
	}
	if json.Unmarshal(text, &record) != nil {
		return fmt.Errorf("%s: damaged; run terraform init again", path)
	}
	switch recorded := record.Backend.Type; {
	case recorded == "":
		return nil
	case !IsIdentifier(recorded) || recorded != b.Type && b.Declared:
		return fmt.Errorf("%s: the backend is not the one that this directory was initialised with; run terraform init again", b.Position)
	case !b.Declared:
		b.Type, b.Position, b.Declared = recorded, compare.Position{File: path}, true
	}
	b.setRecorded(record.Backend.Config, "")
	return nil
}

func (b *Backend) setRecorded(config map[string]json.RawMessage, prefix string) {
	for name, raw := range config {
		var (
			text   string
			nested map[string]json.RawMessage
		)
		if json.Unmarshal(raw, &text) == nil && text != "" {
			b.Settings[prefix+name] = BackendSetting{Value: secret.New(text)}
		} else if name == "workspaces" && prefix == "" && json.Unmarshal(raw, &nested) == nil {
			b.setRecorded(nested, "workspaces.")
		}
	}
}
