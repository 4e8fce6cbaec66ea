package terragrunt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// extraArguments is an extra_arguments block that a command may get.
type extraArguments struct {
	*file
	at       hcl.Range
	settings tfeval.Value
	// unknown, if set, stands for each of its values.
	unknown *tfeval.Value
}

// extraArgumentsOf returns the blocks for a command, in the order that Terraform gets
// them. Those that only the other command gets have unknown values.
func (u *Unit) extraArgumentsOf(command, other string) (found []extraArguments) {
	var labels []string
	var all []extraArguments
	for _, f := range slices.Backward(u.main.layers) {
		for _, block := range nestedBlocks(f.body, "terraform", "extra_arguments") {
			x := extraArguments{file: f, at: block.TypeRange, settings: f.object(block)}
			if i := slices.Index(labels, labelOf(block)); i >= 0 {
				all[i] = x
			} else {
				labels, all = append(labels, labelOf(block)), append(all, x)
			}
		}
	}
	for _, x := range all {
		u.choose(x.settings, "commands")
		switch commands, _ := get(x.settings, "commands"); {
		case lists(commands, command):
		case !commands.IsKnown():
			x.unknown = new(commands.AsUnknown())
		case lists(commands, other):
			x.unknown = new(tfeval.UnknownOf(compare.UnknownVariable, "extra_arguments give "+other+" a value that "+command+" does not get"))
		default:
			continue
		}
		found = append(found, x)
	}
	return found
}

func nestedBlocks(body *hclsyntax.Body, outer, inner string) (blocks []*hclsyntax.Block) {
	for _, block := range blocksOf(body, outer) {
		blocks = append(blocks, blocksOf(block.Body, inner)...)
	}
	return blocks
}

// flag is an argument of Terraform's with its value. Without a name, it may be any.
type flag struct {
	name string
	// text is the value, or as much of its start as is known. history tells which.
	text    string
	history tfeval.Value
}

// flags pairs each argument with its value, after "=" or as the next argument.
func (x extraArguments) flags() (flags []flag) {
	args := items(x.settings, "arguments")
	for i := 0; i < len(args); i++ {
		start := x.knownStart(args[i])
		name, value, joined := strings.Cut(strings.TrimLeft(start, "-"), "=")
		f := flag{name: name, text: value, history: args[i]}
		switch {
		case !joined && !args[i].IsKnown():
			f.name = ""
		case name == "":
			continue
		case !joined && slices.Contains([]string{"var", "var-file", "backend-config", "out", "target"}, name) && i+1 < len(args):
			i++
			f.text, f.history = x.knownStart(args[i]), args[i]
		}
		flags = append(flags, f)
	}
	return flags
}

// knownStart returns a string up to its first piece that is not known.
func (x extraArguments) knownStart(v tfeval.Value) string {
	if v.IsKnown() {
		s, _ := plainText(v)
		return s
	}
	var start strings.Builder
	for _, piece := range x.Pieces(v, x.at) {
		s, problem := plainText(piece)
		if problem != "" {
			break
		}
		start.WriteString(s)
	}
	return start.String()
}

// overrides are the values that extra_arguments give a plan, the weakest first.
type overrides struct {
	unit      *Unit
	variables []override
	envVars   []tfeval.Value
}

// override is a -var or a -var-file.
type override struct {
	// values is an object by variable, or an unknown that may set any.
	values  tfeval.Value
	isText  bool
	unknown *tfeval.Value
	at      hcl.Range
}

func (u *Unit) readOverrides() *overrides {
	if u.overrides != nil {
		return u.overrides
	}
	o := &overrides{unit: u}
	for _, x := range u.extraArgumentsOf("plan", "apply") {
		for _, f := range x.flags() {
			o.addFlag(x, f)
		}
		for _, name := range []string{"required_var_files", "optional_var_files"} {
			for _, path := range items(x.settings, name) {
				o.addFile(x, x.knownStart(path), path, name == "optional_var_files")
			}
		}
	}
	o.envVars = u.envVars()
	for _, name := range []string{"TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply"} {
		if v, set := o.env(name); set && (!v.IsString() || strings.Contains(v.Exact.AsString(), "-var")) {
			o.variables = slices.Insert(o.variables, 0, override{values: tfeval.UnknownOf(compare.UnknownVariable, "env_vars may pass variables in "+name)})
		}
	}
	u.overrides = o
	return o
}

func (u *Unit) envVars() (all []tfeval.Value) {
	for _, x := range u.extraArgumentsOf("plan", "apply") {
		env, set := get(x.settings, "env_vars")
		if set && env.IsMapping() {
			values := entries(env)
			for name, v := range values {
				if v = u.asText(v, x.at); x.unknown != nil {
					v = *x.unknown
				}
				values[name] = v.Via("env_vars", x.at).Marked(x.chosenBy)
			}
			env = u.Object(values, env.ShapeMarks(), x.at)
		}
		if set {
			all = append(all, env)
		}
	}
	return all
}

func (o *overrides) addFlag(x extraArguments, f flag) {
	name, value, assigned := strings.Cut(f.text, "=")
	switch {
	case f.name == "var-file":
		o.addFile(x, f.text, f.history, false)
	case f.name == "var" && assigned:
		v := f.history.AsUnknown()
		if f.history.IsKnown() {
			v = text(value).DerivedFrom(f.history)
		}
		values := x.Object(map[string]tfeval.Value{name: v.Via("var."+name, x.at)}, tfeval.Marks{}, x.at)
		o.variables = append(o.variables, override{values, true, x.unknown, x.at})
	case (f.name == "var" || f.name == "") && !f.history.IsKnown():
		o.addUnknown(x, f.history.AsUnknown().Reason)
	case f.name == "replace" || f.name == "destroy":
		x.Stop(x.at, "extra_arguments pass -%s, whose effect azdrift does not predict", f.name)
	}
}

func (o *overrides) addUnknown(x extraArguments, reason string) {
	v := tfeval.UnknownOf(compare.UnknownVariable, "extra_arguments may set any variable: "+reason)
	o.variables = append(o.variables, override{values: v.Via("extra_arguments", x.at)})
}

func (o *overrides) addFile(x extraArguments, path string, history tfeval.Value, isOptional bool) {
	if _, problem := textOf(history); problem != "" {
		o.addUnknown(x, problem)
		return
	}
	values := x.Object(nil, tfeval.Marks{}, x.at)
	if !isOptional {
		x.needed = append(x.needed, text(resolve(x.Unit.dir, path)).Marked(history.Marks))
	}
	// Terragrunt looks for an optional file from the unit, and Terraform from its working directory.
	if !isOptional || x.exists(resolve(x.Unit.dir, path)) {
		var err error
		if values, err = x.readVariables(x.inWorkDir(x.loader, path)); err != nil && x.unknown == nil {
			x.Stop(x.at, "%v", err)
		}
	}
	o.variables = append(o.variables, override{values.Marked(history.Marks), false, x.unknown, x.at})
}

// inWorkDir finds a file that Terraform is given.
func (u *Unit) inWorkDir(l *tfmodule.Loader, path string) string {
	if filepath.IsAbs(path) {
		return u.diskPath(filepath.Clean(path))
	}
	return l.Options.Resolve(path)
}

// variable returns, without a value, the marks of what decided that there is none.
func (o *overrides) variable(variable *tfmodule.Definition) (tfeval.Value, bool) {
	var passed tfeval.Marks
	for _, given := range slices.Backward(o.variables) {
		if !given.values.IsMapping() {
			return given.values.AsUnknown(), true
		}
		switch v, found := given.values.Get(variable.Label); {
		case !found:
			passed = passed.With(given.values.ShapeMarks())
		case given.unknown != nil:
			return given.unknown.Via(variable.Name, given.at), true
		case given.isText:
			return o.unit.fromText(variable, v).Marked(passed), true
		default:
			return v.Marked(passed), true
		}
	}
	return tfeval.Value{Marks: passed}, false
}

func (o *overrides) env(name string) (tfeval.Value, bool) {
	for _, env := range slices.Backward(o.envVars) {
		if v, set := get(env, name); set {
			return v, true
		}
	}
	return tfeval.Value{}, false
}

// selectWorkspace gives a loader the workspace that env_vars or the source's env name.
func (u *Unit) selectWorkspace(l *tfmodule.Loader) (selected bool, marks tfeval.Marks, err error) {
	name, selected := l.Options.Env["TF_WORKSPACE"]
	for _, env := range u.envVars() {
		if !env.IsMapping() {
			continue // Most likely credentials. If not, the state does not fit the configuration.
		}
		if _, set := get(env, "TF_WORKSPACE"); set {
			if name, err = optional(env, "TF_WORKSPACE", "", u.main.own.body.SrcRange); err != nil {
				return false, marks, err
			}
			selected, marks = true, u.choose(env, "TF_WORKSPACE")
		}
	}
	if selected {
		l.Options.Workspace = name
	}
	return selected, marks, nil
}
