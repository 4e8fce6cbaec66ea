package settings

import (
	"fmt"
	"net/url"
	"strings"
)

// Azure is the [azure] table.
type Azure struct {
	Cloud           string   `toml:"cloud"`
	Credential      string   `toml:"credential"`
	ResourceManager string   `toml:"resource_manager"`
	Authority       string   `toml:"authority"`
	Timeout         Duration `toml:"timeout"`
	Inventory       string   `toml:"inventory"`
	Attribution     *bool    `toml:"attribution"`
}

// InventoryGraph is the inventory that asks Azure Resource Graph first.
const InventoryGraph = "graph"

// Attributes reports whether to ask who made a change, which is the default.
func (a *Azure) Attributes() bool { return a.Attribution == nil || *a.Attribution }

func (a *Azure) check(names Names) error {
	if err := choose("azure.cloud", &a.Cloud, names.Clouds); err != nil {
		return err
	}
	if err := choose("azure.credential", &a.Credential, names.Credentials); err != nil {
		return err
	}
	if err := choose("azure.inventory", &a.Inventory, []string{"arm", InventoryGraph}); err != nil {
		return err
	}
	if err := checkHTTPS("azure.resource_manager", &a.ResourceManager); err != nil {
		return err
	}
	return checkHTTPS("azure.authority", &a.Authority)
}

func checkHTTPS(key string, address *string) error {
	if *address = strings.TrimSpace(*address); *address == "" {
		return nil
	}
	if parsed, err := url.Parse(*address); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
		return fmt.Errorf("%s must be an https:// URL", key)
	}
	return nil
}
