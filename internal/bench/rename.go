//go:build linux

package main

import (
	"context"
	"fmt"
)

// renamedSource measures the pass after a source that matches many states has been renamed.
func (b *bench) renamedSource(ctx context.Context) error {
	_, part, err := b.renameOf(ctx, 600)
	if err != nil {
		return err
	}
	first, whole, err := b.renameOf(ctx, 6000)
	if err == nil {
		row("The pass after renaming a source of 6,000 states", fmt.Sprintf("%s; the first pass %s", whole, first), grows(part, whole))
	}
	return err
}

func (b *bench) renameOf(ctx context.Context, states int) (first, renamed cost, err error) {
	err = b.onSite(ctx, fleet{Teams: states, AccountsEach: 10, DriftEvery: 10}, func(s *site) (err error) {
		passAs := func(name string) (cost, error) {
			s.sources = fmt.Sprintf("[[source]]\nname = %q\nstate = \"team*/terraform.tfstate\"\n\n", name)
			if err := s.configure(""); err != nil {
				return cost{}, err
			}
			return s.counted(measure(s.command(ctx, s.azdrift, "run", "--once", "--fail-on", "never"), nil))
		}
		if err = s.lay(forEachLayout); err == nil {
			first, err = passAs("before")
		}
		if err == nil {
			renamed, err = passAs("after")
		}
		return err
	})
	return first, renamed, err
}
