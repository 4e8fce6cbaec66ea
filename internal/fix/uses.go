package fix

import (
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// usesPerInstance scales the allowance of work to reading every argument.
const usesPerInstance = 10

// usage is a place where a value leaves the configuration: an argument of a
// resource, a data source, a provider or a module that is not at hand, an output
// of the root module, or a condition that must hold.
type usage struct {
	address string
	// path is spelled as in [compare.Values]. Past its first step it may hold
	// the keys of a sensitive map.
	path string
}

// String is safe to print.
func (u usage) String() string {
	argument, _, _ := strings.Cut(u.path, ".")
	return argument + " of " + u.address
}

type usageReader struct {
	*tfconfig.Evaluator
	digests map[usage]string
}

// readUses has an evaluator of its own, since tracing rewrites reasons.
func readUses(ctx context.Context, options tfmodule.Options, instances int) (map[usage]string, error) {
	e, err := tfconfig.Load(ctx, options, usesPerInstance*instances)
	if err != nil {
		return nil, err
	}
	e.Tracing = true
	u := usageReader{Evaluator: e, digests: map[usage]string{}}
	u.readModule(e.Root)
	if e.Unit != nil {
		u.digests[usage{"the unit", "remote_state"}] = backendDigest(ctx, options)
	}
	return u.digests, e.Err
}

func (u *usageReader) readModule(m *tfconfig.ModuleInstance) {
	files := m.Node.Module
	for _, d := range slices.Concat(files.Resources, files.Others) {
		for _, r := range u.instances(m, d) {
			u.readBody(usage{address: r.Address()}, d.Body, r.Scope())
		}
	}
	for _, call := range files.Calls {
		for _, r := range u.instances(m, call) {
			if child := r.Child(); child.Node.Module != nil {
				u.readModule(child)
			} else {
				u.readBody(usage{address: r.Address()}, call.Body, r.Scope())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files.Definitions)) {
		d, at := files.Definitions[name], usage{address: m.Prefix + name}
		isOutput := strings.HasPrefix(name, "output.")
		if isOutput || strings.HasPrefix(name, "var.") {
			u.readBody(at, &hclsyntax.Body{Blocks: d.Body.Blocks}, m.Scope())
		}
		if attribute := d.Body.Attributes["value"]; isOutput && m == u.Root && attribute != nil {
			u.record(at.below("value"), u.Eval(attribute.Expr, m.Scope()), true)
		}
	}
}

// instances returns the instances, or a placeholder if they are not known.
func (u *usageReader) instances(m *tfconfig.ModuleInstance, d *tfmodule.Definition) []*tfconfig.Instance {
	x := u.Expand(m, d)
	switch {
	case u.Err != nil:
		return nil
	case x.Unknown == nil:
		return x.Instances
	}
	u.record(usage{m.Prefix + d.Name, "for_each"}, *x.Unknown, false)
	return []*tfconfig.Instance{x.Placeholder()}
}

func (u usage) below(name string) usage {
	u.path = strings.TrimPrefix(u.path+"."+name, ".")
	return u
}

// inertArguments hold references or prose, or are covered by the instances.
var inertArguments = []string{
	"count", "for_each", "depends_on", "provider", "providers", "ignore_changes", "replace_triggered_by", "error_message",
}

func (u *usageReader) readBody(at usage, body *hclsyntax.Body, s *tfeval.Scope) {
	for name, attribute := range body.Attributes {
		// JSON has what may be a block as an attribute too.
		if slices.Contains(inertArguments, name) || tfmodule.FirstBlock(body, name) != nil {
			continue
		}
		u.record(at.below(name), u.Eval(tfmodule.WithoutJSONEncode(attribute.Expr), s), false)
	}
	for _, block := range body.Blocks {
		inner := at.below(tfmodule.BlockType(block))
		if !tfmodule.IsDynamic(block) || block.Body.Attributes["for_each"] == nil || tfmodule.FirstBlock(block.Body, "content") == nil {
			u.readBody(inner, block.Body, s)
			continue
		}
		if count := u.ExpandBlock(block, s, func(content *hclsyntax.Body, each *tfeval.Scope) { u.readBody(inner, content, each) }); !count.IsKnown() {
			u.record(inner, count, false)
		}
	}
}

// record files each scalar under its own path. An output that only repeats a
// watched resource's argument is passed over: it follows the resource, whose own
// change shows.
func (u *usageReader) record(at usage, v tfeval.Value, isOutput bool) {
	switch {
	case !u.Spend(1, hcl.Range{Filename: at.address}), v.IsNull(), isOutput && repeatsResource(v):
	case v.IsCollection() && v.Length() > 0:
		for key, element := range v.Elements() {
			if v.IsMapping() {
				u.record(at.below(key.AsString()), element, isOutput)
			} else {
				u.record(at, element, isOutput)
			}
		}
	default:
		sum := sha256.New()
		_, _ = io.WriteString(sum, u.digests[at])
		tfeval.WriteDigest(sum, v)
		u.digests[at] = string(sum.Sum(nil))
	}
}

func repeatsResource(v tfeval.Value) bool {
	return slices.ContainsFunc(v.Hops(), func(hop compare.Hop) bool {
		resourceType, _, _ := strings.Cut(hop.Name, ".")
		return compare.HoldsData(resourceType)
	})
}

func changedUses(before, after map[usage]string) []usage {
	var changed []usage
	for use, digest := range after {
		if before[use] != digest {
			changed = append(changed, use)
		}
	}
	for use := range before {
		if _, remains := after[use]; !remains {
			changed = append(changed, use)
		}
	}
	return changed
}
