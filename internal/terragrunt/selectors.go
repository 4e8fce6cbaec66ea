package terragrunt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Selectors returns, by the call, each value of get_env that the state's address spells out.
// Other values give the same files other states.
func (u *Unit) Selectors() map[string]string {
	if len(u.env)+len(u.loader.Options.Env) == 0 {
		return nil
	}
	b, err := u.backend(nil)
	if err != nil {
		return nil
	}
	selectors := map[string]string{}
	for call, v := range u.env {
		value, _ := textOf(v)
		spells := func(name string) bool { return strings.Contains(b.Settings[name].Value.Reveal(), value) }
		// Of a default, the marks show whether that is by chance.
		byChance := slices.Contains(v.Marks.DefaultNames(), call) && !slices.Contains(b.marks.DefaultNames(), call)
		if value != "" && !byChance && (slices.ContainsFunc(tfmodule.PlaceSettings, spells) || b.OneWorkspace && strings.Contains(b.Workspace, value)) {
			selectors[call] = value
		}
	}
	return selectors
}

// selectorByFile finds a default of get_env that chose the state, and that a file which
// the unit needs is named after. Its other values have such files too.
func (u *Unit) selectorByFile(b *backend) *tfmodule.Selector {
	for _, call := range b.marks.DefaultNames() {
		name, _ := strconv.Unquote(strings.TrimSuffix(strings.TrimPrefix(call, "get_env("), ")"))
		value, _ := textOf(u.env[call])
		if name == "" || value == "" {
			continue
		}
		u.main.inputs(u.main.layers)
		u.readOverrides()
		for _, v := range u.needed {
			if path, _ := textOf(v); slices.Contains(v.Marks.DefaultNames(), call) && strings.Contains(path, value) {
				return &tfmodule.Selector{Name: name, Default: value, File: u.diskPath(path)}
			}
		}
	}
	return nil
}

// hints say what a clean verdict on the unit's state leaves out.
func (u *Unit) hints(b *backend) (hints []string) {
	for _, name := range b.marks.DefaultNames() {
		if _, isEnv := u.env[name]; isEnv {
			hints = append(hints, "The default of "+name+" chose which state of a Terragrunt unit was read. Other values have states of their own: "+
				"give each with --env, or as a source with env.")
		}
	}
	for _, f := range u.main.layers {
		for _, kind := range []string{"before_hook", "after_hook"} {
			for _, hook := range nestedBlocks(f.body, "terraform", kind) {
				if a := hook.Body.Attributes["execute"]; a != nil && lists(attribute{f, a}.value(), "workspace") && !b.OneWorkspace {
					hints = append(hints, "The hook at "+tfmodule.Position(hook.TypeRange).String()+" may select a workspace, and azdrift runs no hook: name it with --workspace.")
				}
			}
		}
	}
	return hints
}
