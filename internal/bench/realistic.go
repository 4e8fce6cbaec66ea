//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A realistic estate is made of recorded Terraform runs. A service is one copy of each of
// them, in a subscription of its own, and a root module calls each copy as a module.

// recordedRuns have groups, generators, modules, triggers and children, and 34 types.
var recordedRuns = []string{"children", "force-new", "other-types", "platform-types", "triggers", "unknown-values"}

const realisticStates = 10

// realisticEstate grows the states rather than their number, which is the harder way.
func (b *bench) realisticEstate(ctx context.Context) error {
	part, few, err := b.realisticOf(ctx, 3)
	if err != nil {
		return err
	}
	whole, many, err := b.realisticOf(ctx, 30)
	if err != nil {
		return err
	}
	if few.Critical == 0 || many != (summary{10 * few.Checked, 0, 10 * few.Critical, 10 * few.Warning, 10 * few.Info, 10 * few.StateOnly}) {
		return fmt.Errorf("ten times %+v gave %+v", few, many)
	}
	const work = "A realistic estate in %d states: %d resources that hold data, %d of them with a critical finding"
	row(fmt.Sprintf(work, realisticStates, few.Checked, few.Critical), part.String())
	row("Ten times that, in as many states", whole.String(), grows(part, whole))
	return nil
}

func (b *bench) realisticOf(ctx context.Context, servicesEach int) (c cost, got summary, err error) {
	err = b.onSite(ctx, fleet{}, func(s *site) (err error) {
		for team := range realisticStates {
			root := &rootModule{dir: s.path(teamName(team))}
			for service := team * servicesEach; service < (team+1)*servicesEach; service++ {
				for _, run := range recordedRuns {
					err = errors.Join(err, root.add(run, service))
				}
			}
			if err := errors.Join(err, root.write()); err != nil {
				return err
			}
			if _, err := s.azure.tell(order{Quotas: true, Seed: root.path("live.json")}); err != nil {
				return err
			}
			s.sources += fmt.Sprintf("[[source]]\nname = %[1]q\ntf_dir = %[1]q\n\n", teamName(team))
		}
		if err = s.configure(""); err == nil {
			c, err = s.report(ctx, "json")
		}
		if err == nil {
			got, err = s.summary(ctx)
		}
		return err
	})
	return c, got, err
}

// rootModule gathers the calls, the state and the live resources of some copies.
type rootModule struct {
	dir       string
	calls     strings.Builder
	resources []map[string]json.RawMessage
	live      []json.RawMessage
}

func (r *rootModule) path(name string) string { return filepath.Join(r.dir, name) }

// add copies a recorded run into a service's subscription, with groups of its own.
func (r *rootModule) add(run string, service int) error {
	name, recorded := fmt.Sprintf("%s-%d", run, service), os.DirFS(filepath.Join("testdata", "recorded", run))
	fmt.Fprintf(&r.calls, "module %[1]q {\n  source = \"./%[1]s\"\n}\n\n", name)
	relocate := strings.NewReplacer(subscription(0), subscription(service), "rg-", "rg-"+name+"-")
	return fs.WalkDir(recorded, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(recorded, path)
		switch text := relocate.Replace(string(data)); {
		case err != nil:
		case path == "terraform.tfstate":
			err = r.addState("module."+name, text)
		case path == "live.json":
			var live []json.RawMessage
			err = json.Unmarshal([]byte(text), &live)
			r.live = append(r.live, live...)
		case filepath.Ext(path) == ".tf":
			err = writeFile(r.path(filepath.Join(name, path)), text)
		}
		return err
	})
}

func (r *rootModule) addState(module, text string) error {
	var state struct{ Resources []map[string]json.RawMessage }
	err := json.Unmarshal([]byte(text), &state)
	for _, resource := range state.Resources {
		var inner string
		_ = json.Unmarshal(resource["module"], &inner) // Those of the root module have none.
		resource["module"], _ = json.Marshal(strings.TrimSuffix(module+"."+inner, "."))
	}
	r.resources = append(r.resources, state.Resources...)
	return err
}

func (r *rootModule) write() error {
	resources, stateErr := json.MarshalIndent(r.resources, "", "  ")
	live, liveErr := json.Marshal(r.live)
	return errors.Join(stateErr, liveErr, writeFile(r.path("main.tf"), r.calls.String()), writeFile(r.path("live.json"), string(live)),
		writeFile(r.path("terraform.tfstate"), fmt.Sprintf(`{"version":4,"serial":1,"lineage":"l","resources":%s}`, resources)))
}
