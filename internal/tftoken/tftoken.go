// Package tftoken finds the API token that Terraform would send to a host.
package tftoken

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/secret"
)

const (
	hcpHost     = "app.terraform.io"
	maxFileSize = 1 << 20
)

// Find returns the token for a host, which may have a port, or the zero value.
// It looks in TF_TOKEN_host, TFE_TOKEN, the CLI configuration and the file that
// `terraform login` writes, in that order. Credential helpers are not run.
func Find(host string, environ []string) (secret.Value, error) {
	env := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = strings.TrimSpace(value)
	}
	for _, variable := range slices.Backward(environ) {
		name, _, _ := strings.Cut(variable, "=")
		spelled, isToken := strings.CutPrefix(name, "TF_TOKEN_")
		if isToken && env[name] != "" && locator.SameHost(strings.NewReplacer("__", "-", "_", ".").Replace(spelled), host) {
			return secret.New(env[name]), nil
		}
	}
	if env["TFE_TOKEN"] != "" && locator.SameHost(cmp.Or(env["TFE_HOSTNAME"], hcpHost), host) {
		return secret.New(env["TFE_TOKEN"]), nil
	}
	for _, path := range files(env) {
		if token, err := fromFile(path, host); token != "" || err != nil {
			return secret.New(token), err
		}
	}
	return secret.Value{}, nil
}

// Variable names the variable that holds a host's token.
func Variable(host string) string {
	return "TF_TOKEN_" + strings.NewReplacer("-", "__", ".", "_").Replace(strings.ToLower(host))
}

func files(env map[string]string) []string {
	if path := env["TF_CLI_CONFIG_FILE"]; path != "" {
		return []string{path} // Terraform then reads no other.
	}
	if dir := env["APPDATA"]; dir != "" {
		return []string{filepath.Join(dir, "terraform.rc"), filepath.Join(dir, "terraform.d", "credentials.tfrc.json")}
	}
	if dir := env["HOME"]; dir != "" {
		return []string{filepath.Join(dir, ".terraformrc"), filepath.Join(dir, ".tofurc"), filepath.Join(dir, ".terraform.d", "credentials.tfrc.json")}
	}
	return nil
}

// fromFile drops the parsers' messages, which could quote a token.
func fromFile(path, host string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	var text []byte
	if err == nil && info.Size() <= maxFileSize {
		if text, err = os.ReadFile(path); err == nil {
			parse := fromHCL
			if strings.HasPrefix(strings.TrimSpace(string(text)), "{") {
				parse = fromJSON
			}
			if token, valid := parse(text, host); valid {
				return strings.TrimSpace(token), nil
			}
		}
	}
	return "", fmt.Errorf("%s is unreadable, over 1 MiB, or not a Terraform CLI configuration", path)
}

func fromJSON(text []byte, host string) (token string, valid bool) {
	var file struct {
		Credentials map[string]struct{ Token string }
	}
	valid = json.Unmarshal(text, &file) == nil
	for name, credentials := range file.Credentials {
		if locator.SameHost(name, host) {
			return credentials.Token, valid
		}
	}
	return "", valid
}

// fromHCL tolerates errors elsewhere in the file: Terraform reads it as the
// older, laxer HCL 1.
func fromHCL(text []byte, host string) (token string, valid bool) {
	file, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "credentials" || len(block.Labels) != 1 || !locator.SameHost(block.Labels[0], host) {
			continue
		}
		if block.Body == nil || block.Body.Attributes["token"] == nil {
			return "", false
		}
		value, problems := block.Body.Attributes["token"].Expr.Value(nil)
		if problems.HasErrors() || !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
			return "", false
		}
		return value.AsString(), true
	}
	return "", true
}
