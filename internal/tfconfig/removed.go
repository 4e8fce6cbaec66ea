package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// removal is a removed block, as a pattern from the root module.
type removal struct {
	from    addrs.Address
	forgets bool
	at      hcl.Range
}

func (e *Evaluator) readRemovals() ([]removal, error) {
	var removals []removal
	for _, n := range e.nodes {
		for _, block := range n.Module.Removed {
			from, err := e.endpoint(block, "from")
			if err != nil {
				return nil, err
			}
			if from == nil {
				continue
			}
			for i := range from {
				if from[i].Key == "" {
					from[i].Key = anyKey
				}
			}
			// Unless the block says, Terraform destroys and OpenTofu forgets.
			destroys := !e.usesOpenTofu() && !n.Module.OpenTofu
			if settings := tfmodule.FirstBlock(block.Body, "lifecycle"); settings != nil && settings.Body.Attributes["destroy"] != nil {
				destroys = e.Flag(settings.Body.Attributes["destroy"], tfeval.ConstantScope, true)
			}
			removals = append(removals, removal{from: slices.Concat(n.pattern(), from), forgets: !destroys, at: block.TypeRange})
			if len(removals) > maxMoves {
				return nil, tfmodule.ErrorAt(block.TypeRange, "more than %d removed blocks", maxMoves)
			}
		}
	}
	return removals, nil
}
