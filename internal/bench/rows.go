//go:build linux

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/azdrift/azdrift/state"
)

var (
	thousand = fleet{Teams: 1, AccountsEach: 1000}
	tenth    = fleet{Teams: 40, AccountsEach: 250}
	large    = fleet{Teams: 400, AccountsEach: 250}
	drifted  = fleet{Teams: 400, AccountsEach: 250, DriftEvery: 10}
)

// groups of rows share a simulator or its files.
var groups = []struct {
	name    string
	measure func(*bench, context.Context) error
}{
	{"terraform", (*bench).besideTerraform},
	{"fleet", (*bench).largeFleet},
	{"layouts", (*bench).otherLayouts},
	{"daemon", (*bench).laterPass},
	{"events", (*bench).events},
	{"state", (*bench).largeState},
	{"findings", (*bench).manyFindings},
	{"realistic", (*bench).realisticEstate},
	{"rename", (*bench).renamedSource},
	{"version", (*bench).version},
	{"fix", (*bench).fix},
	{"checkout", (*bench).checkout},
}

func groupNames() []string {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	return names
}

// scanOf is the median of some scans of a fleet in the usual layout.
func (b *bench) scanOf(ctx context.Context, f fleet, runs int) (c cost, err error) {
	err = b.onSite(ctx, f, func(s *site) error {
		if err := s.lay(forEachLayout); err != nil {
			return err
		}
		c, err = median(runs, func() (cost, error) { return s.scan(ctx) })
		return err
	})
	return c, err
}

func (b *bench) besideTerraform(ctx context.Context) error {
	err := b.onSite(ctx, thousand, func(s *site) (err error) {
		if err = s.lay(forEachLayout); err == nil {
			b.terraform, err = s.refresh(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	row("`terraform plan -refresh-only`: 1,000 accounts, one subscription", b.terraform.String())
	for _, shape := range []struct {
		work  string
		fleet fleet
	}{
		{"`azdrift scan`: the same", thousand},
		{"The same in pages of 120, which Azure also sends", fleet{Teams: 1, AccountsEach: 1000, PageSize: 120}},
		{"The same accounts in 4 states and subscriptions", fleet{Teams: 4, AccountsEach: 250}},
	} {
		c, err := b.scanOf(ctx, shape.fleet, 5)
		if err != nil {
			return err
		}
		faster := float64(b.terraform.wall) / float64(c.wall)
		row(shape.work, c.String(), judged("250 times faster", faster >= 250, "%.0f times", faster))
	}
	return nil
}

// fleetLimits are the targets for 100,000 accounts.
func (b *bench) fleetLimits(c cost) []target {
	const goal = "1,000 times Terraform's rate"
	rate := target{goal, "needs the terraform rows"}
	if b.terraform.wall > 0 {
		times := float64(b.terraform.wall) / float64(thousand.size()) / (float64(c.wall) / float64(large.size()))
		rate = judged(goal, times >= 1000, "%.0f times", times)
	}
	return []target{rate, under(256, c.memory)}
}

func under(megabytes, memory int64) target {
	return judged(fmt.Sprintf("under %d MB", megabytes), memory < megabytes*megabyte, "")
}

// grows judges the cost of ten times the work.
func grows(tenth, whole cost) target {
	growth := float64(whole.cpu) / float64(tenth.cpu)
	return judged("ten times the work in 12 times the CPU", growth <= 12, "%.1f times", growth)
}

func (b *bench) largeFleet(ctx context.Context) error {
	whole, err := b.scanOf(ctx, large, 3)
	if err != nil {
		return err
	}
	row("100,000 accounts in 400 states and subscriptions", whole.String(), b.fleetLimits(whole)...)
	part, err := b.scanOf(ctx, tenth, 3)
	if err != nil {
		return err
	}
	row("A tenth of that", part.String(), grows(part, whole))
	return nil
}

func (b *bench) otherLayouts(ctx context.Context) error {
	return b.onSite(ctx, large, func(s *site) error {
		for _, l := range []layout{moduleLayout, blockLayout} {
			if err := s.lay(l); err != nil {
				return err
			}
			c, err := median(3, func() (cost, error) { return s.scan(ctx) })
			if err != nil {
				return err
			}
			row("100,000 accounts, "+l.name, c.String(), b.fleetLimits(c)...)
		}
		return nil
	})
}

func (b *bench) largeState(ctx context.Context) error {
	for _, form := range []struct {
		name  string
		spell func(string) string
	}{{"as Terraform writes it", indented}, {"minified", minified}} {
		const teams = 100
		each := 400*megabyte/teams/len(account{}.fill(form.spell(recordedInstance), "LRS")) + 1
		err := b.onSite(ctx, fleet{Teams: teams, AccountsEach: each}, func(s *site) error {
			var accounts []account
			for team := range teams {
				accounts = append(accounts, s.fleet.accountsOf(team)...)
			}
			if err := writeState(s.path("large.tfstate"), forEachLayout, accounts, form.spell); err != nil {
				return err
			}
			read, err := measure(self(ctx, "read", s.path("large.tfstate")), nil)
			if err != nil {
				return err
			}
			row(fmt.Sprintf("Reading one 400 MB state, %s (%d accounts)", form.name, len(accounts)), read.String())
			scan, err := s.scan(ctx, "--state", "large.tfstate")
			if err == nil {
				row("A whole scan of it", scan.String())
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readState is the process that only reads a state.
func readState(path string) error {
	_, err := state.ReadFile(path)
	return err
}

func (b *bench) manyFindings(ctx context.Context) error {
	return b.onSite(ctx, drifted, func(s *site) error {
		if err := s.lay(forEachLayout); err != nil {
			return err
		}
		c, err := s.scan(ctx)
		if err != nil {
			return err
		}
		row("100,000 accounts with 10,000 findings, as JSON", c.String()+", "+s.sizeOf("report.json"))
		for _, format := range []string{"text", "markdown", "sarif", "html"} {
			if c, err = s.report(ctx, format); err != nil {
				return err
			}
			row("The same as "+format, c.String()+", "+s.sizeOf("report."+format))
		}
		return s.daemonRows(ctx, "The same in the daemon", 300)
	})
}

func (s *site) sizeOf(name string) string {
	info, err := os.Stat(s.path(name))
	if err != nil {
		return "no report"
	}
	return fmt.Sprintf("report %d kB", info.Size()/1000)
}
