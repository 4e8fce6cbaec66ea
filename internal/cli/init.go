package cli

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/remedy"
	"github.com/azdrift/azdrift/internal/starter"
)

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		GroupID: groupStart,
		Use:     "init [DIR]",
		Short:   "Write a starting settings file from the root modules in a directory",
		Long: `Init finds the root modules in DIR (default: here) and writes a settings file
for them: a source for each of a few, or one for all if they are many or have
environments. It writes azdrift.toml, or the file given with -c, and never
overwrites one. It uses no network, and copies no backend setting.

It names each root module whose state it cannot find, with the reason.`,
		Example: `  azdrift init
  azdrift init infra -c /etc/azdrift/azdrift.toml`,
		Args:              arguments(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) error {
			path := cmp.Or(a.configPath, a.getenv("AZDRIFT_CONFIG"), "azdrift.toml")
			result, err := starter.Write(cmd.Context(), path, cmp.Or(argument(args, 0), "."), a.Environ)
			if a.printErrors(result.Unpaired...); err != nil {
				return err
			}
			return a.say(append(initSummary(path, result), "Next: azdrift doctor -c "+shellescape.Quote(path))...)
		},
	}
})

func initSummary(path string, result starter.Result) []string {
	counted, unpaired := "Sources", "The file has a comment for each."
	if result.OneTable {
		counted, unpaired = "States", "A scan fails until each has a state or is excluded."
	}
	lines := []string{fmt.Sprintf("Wrote %s. %s: %d.", path, counted, result.Sources)}
	var names []string
	for _, failure := range result.Unpaired {
		names = append(names, failure.Source)
	}
	if len(names) > 0 {
		lines = append(lines, "No state was found for "+remedy.SomeOf(names)+". "+unpaired)
	}
	return lines
}
