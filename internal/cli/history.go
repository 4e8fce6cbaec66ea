package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/wildcard"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		source string
		format choice
	)
	cmd := &cobra.Command{
		GroupID: groupWatch,
		Use:     "history [ADDRESS]",
		Short:   "Show what happened to findings and locks, newest first",
		Long: `History lists the acks in force, and when each finding opened, changed, was told
to a notifier, acknowledged, locked, unlocked and closed. It reads the ledger,
which keeps 90 days, and changes nothing.

ADDRESS narrows the list. It is a Terraform address, or an Azure resource id.`,
		Example: `  azdrift history -c azdrift.toml
  azdrift history azurerm_storage_account.data -c azdrift.toml --source prod --format json`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			memory, source, err := a.loadLedger(cmd.Context(), source)
			if err != nil {
				return err
			}
			view, unread := memory.History(cmd.Context())
			if view, err = narrowHistory(view, memory.Snapshot().Sources(), source, strings.TrimSuffix(argument(args, 0), "/")); err != nil {
				return err
			}
			return cmp.Or(answer(a, format, view, view.Lines()), unread)
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "`NAME` of the one source to show")
	format.defineFormat(cmd, "history", "text", "json")
	return cmd
})

// narrowHistory keeps what is about a source and a resource, either of which may be empty.
func narrowHistory(view history.View, sources []string, source, name string) (history.View, error) {
	if source != "" {
		inSource := func(name string) bool { return wildcard.MatchSource(source, name) }
		if !slices.ContainsFunc(sources, inSource) && !slices.ContainsFunc(view.Events, func(e history.Event) bool { return inSource(e.Source) }) {
			return view, hint.New("the ledger has no source named "+source, "spell it as the report does")
		}
		// A lock that was set by id may have no source.
		view = view.Where(func(e history.Event) bool { return inSource(e.Source) || e.Source == "" && name != "" })
	}
	if name == "" {
		return view, nil
	}
	var matches []compare.Resource
	for _, e := range view.Events {
		if match := (compare.Resource{Source: e.Source, Address: name}); e.Address == name && !slices.Contains(matches, match) {
			matches = append(matches, match)
		}
	}
	if len(matches) > 1 {
		_, err := onlyIn(source, name, matches, func(r compare.Resource) compare.Resource { return r })
		return view, err
	}
	return view.About(name), nil
}
