//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

var (
	fileLayout = layout{
		name: "a file for each account",
		configuration: func(accounts []account) map[string]string {
			files := map[string]string{}
			for _, a := range accounts {
				files[a.key()+".tf"] = a.fill(resourceBlock, a.replication())
			}
			return files
		},
		address: blockLayout.address,
	}
	ignoringLayout = layout{
		name: "a resource block for each account, with ignore_changes in one in ten",
		configuration: func(accounts []account) map[string]string {
			const lifecycle = "\n  lifecycle {\n    ignore_changes = [account_replication_type]\n  }\n}\n\n"
			var text strings.Builder
			for _, a := range accounts {
				block := a.fill(resourceBlock, a.replication())
				if a.n%10 == 0 {
					block = strings.TrimSuffix(block, "}\n\n") + lifecycle
				}
				text.WriteString(block)
			}
			return map[string]string{"main.tf": text.String()}
		},
		address: blockLayout.address,
	}
)

// fix measures how the command grows. It reads at most 200 drifted accounts of a subscription.
func (b *bench) fix(ctx context.Context) error {
	small, large := fleet{Teams: 1, AccountsEach: 200, DriftEvery: 10}, fleet{Teams: 1, AccountsEach: 2000, DriftEvery: 10}
	for _, l := range []layout{blockLayout, forEachLayout, fileLayout, moduleLayout, ignoringLayout} {
		if err := b.fixGrowth(ctx, l.name, l, small, large); err != nil {
			return err
		}
	}
	small, large = fleet{Teams: 20, AccountsEach: 20, DriftEvery: 10}, fleet{Teams: 200, AccountsEach: 20, DriftEvery: 10}
	return b.fixGrowth(ctx, "in 200 root modules", moduleLayout, small, large)
}

func (b *bench) fixGrowth(ctx context.Context, name string, l layout, small, large fleet) error {
	for _, args := range [][]string{{"fix"}, {"fix", "--write"}} {
		part, err := median(5, func() (cost, error) { return b.fixOf(ctx, small, l, args) })
		if err != nil {
			return err
		}
		whole, err := median(3, func() (cost, error) { return b.fixOf(ctx, large, l, args) })
		if err != nil {
			return err
		}
		row(fmt.Sprintf("`azdrift %s`: %d of %d accounts, %s", strings.Join(args, " "), large.findings(), large.size(), name),
			fmt.Sprintf("%s of CPU, %d MB; a tenth of it %s", whole.cpu.Round(10*time.Millisecond), whole.memory/megabyte, part.cpu.Round(10*time.Millisecond)),
			grows(part, whole))
	}
	return nil
}

// fixOf also counts the edits in the diff, since a wrong one may be quicker.
func (b *bench) fixOf(ctx context.Context, f fleet, l layout, args []string) (c cost, err error) {
	err = b.onSite(ctx, f, func(s *site) error {
		if err := s.lay(l); err != nil {
			return err
		}
		out, err := os.Create(s.path("fix.diff"))
		if err != nil {
			return err
		}
		defer out.Close()
		command := s.command(ctx, s.azdrift, args...)
		command.Stdout = out
		if c, err = measure(command, nil); err != nil {
			return err
		}
		diff, err := os.ReadFile(out.Name())
		if edits := strings.Count(string(diff), `"ZRS"`); err == nil && edits != f.findings() {
			return fmt.Errorf("the diff has %d edits, not %d", edits, f.findings())
		}
		return err
	})
	return c, err
}
