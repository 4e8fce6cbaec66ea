//go:build linux

package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// One account as azurerm 4.74.0 recorded it in state, and as ARM lists it.
var (
	//go:embed testdata/instance.json
	recordedInstance string
	//go:embed testdata/live.json
	recordedLive string
)

// fleet is some teams, each with a subscription and Terraform directory of its own.
type fleet struct {
	Teams, AccountsEach int
	// DriftEvery converts one in so many live accounts to ZRS. Zero converts none.
	DriftEvery int
	// PageSize is zero for the longest page that Azure was seen to send.
	PageSize int
}

func (f fleet) size() int { return f.Teams * f.AccountsEach }

func (f fleet) findings() int {
	if f.DriftEvery == 0 {
		return 0
	}
	return f.size() / f.DriftEvery
}

// account is the nth of a team. No two share a name, a key or their tags.
type account struct{ team, n int }

func teamName(team int) string     { return fmt.Sprintf("team%03d", team) }
func subscription(team int) string { return fmt.Sprintf("00000000-0000-0000-0000-%012d", team+1) }

func (a account) key() string         { return fmt.Sprintf("app%03d%05d", a.team, a.n) }
func (a account) name() string        { return "st" + a.key() }
func (a account) replication() string { return [...]string{"LRS", "GRS", "RAGRS"}[(a.team+a.n)%3] }

func (a account) id() string {
	return a.fill("/subscriptions/@SUBSCRIPTION@/resourceGroups/rg-@TEAM@/providers/Microsoft.Storage/storageAccounts/@NAME@", "")
}

func (a account) fill(template, replication string) string {
	for _, pair := range [][2]string{
		{"@NAME@", a.name()}, {"@KEY@", a.key()}, {"@TEAM@", teamName(a.team)},
		{"@SUBSCRIPTION@", subscription(a.team)}, {"@REPLICATION@", replication},
	} {
		template = strings.ReplaceAll(template, pair[0], pair[1])
	}
	return template
}

func (f fleet) accountsOf(teams ...int) []account {
	var accounts []account
	for _, team := range teams {
		for n := range f.AccountsEach {
			accounts = append(accounts, account{team, n})
		}
	}
	return accounts
}

// write makes each team's directory under dir, and returns the sources for them.
func (f fleet) write(dir string, l layout) (sources string, err error) {
	files := map[string]string{"modules/storage/main.tf": storageModule}
	for team := range f.Teams {
		name, accounts := teamName(team), f.accountsOf(team)
		files[name+"/versions.tf"] = account{team: team}.fill(versionsFile, "")
		for file, text := range l.configuration(accounts) {
			files[name+"/"+file] = text
		}
		if err := writeState(filepath.Join(dir, name, "terraform.tfstate"), l, accounts, indented); err != nil {
			return "", err
		}
		sources += fmt.Sprintf("[[source]]\nname = %[1]q\nstate = \"%[1]s/terraform.tfstate\"\ntf_dir = %[1]q\n\n", name)
	}
	for name, text := range files {
		if err := writeFile(filepath.Join(dir, name), text); err != nil {
			return "", err
		}
	}
	return sources, nil
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// indented spells an instance as Terraform does, at its depth in a state.
func indented(instance string) string {
	return strings.ReplaceAll(strings.TrimSpace(instance), "\n", "\n        ")
}

func minified(instance string) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(instance)) // It is embedded, and valid.
	return compact.String()
}

func writeState(path string, l layout, accounts []account, spell func(string) string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, members := bufio.NewWriterSize(file, 1<<20), spell(recordedInstance)[1:]
	fmt.Fprintf(out, `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":%q,"outputs":{},"resources":[`, subscription(accounts[0].team))
	previous := ""
	for _, a := range accounts {
		resource, key := l.address(a)
		switch {
		case resource == previous:
			fmt.Fprint(out, ",")
		case previous != "":
			fmt.Fprint(out, "]},")
			fallthrough
		default:
			fmt.Fprintf(out, `{"mode":"managed","type":"azurerm_storage_account",%s,`+
				`"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[`, resource)
		}
		fmt.Fprint(out, "{", key, a.fill(members, a.replication()))
		previous = resource
	}
	fmt.Fprint(out, "]}]}\n")
	// Synced, so that the kernel does not write it out during a measurement.
	return errors.Join(out.Flush(), file.Sync(), file.Close())
}
