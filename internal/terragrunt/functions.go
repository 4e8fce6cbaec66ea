package terragrunt

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

var commandsThatNeed = map[string][]string{
	"vars":        {"apply", "console", "destroy", "import", "plan", "push", "refresh"},
	"locking":     {"apply", "destroy", "import", "plan", "refresh", "taint", "untaint"},
	"input":       {"apply", "import", "init", "plan", "refresh"},
	"parallelism": {"apply", "plan", "destroy"},
}

// function returns one of those that Terragrunt adds to Terraform's, or nil.
func (f *file) function(name string) tfeval.Function {
	if need, found := strings.CutPrefix(name, "get_terraform_commands_that_need_"); found && commandsThatNeed[need] != nil {
		return func(_ []tfeval.Value, at hcl.Range) tfeval.Value {
			var commands []tfeval.Value
			for _, command := range commandsThatNeed[need] {
				commands = append(commands, text(command))
			}
			return f.Tuple(commands, tfeval.Marks{}, at)
		}
	}
	switch name {
	case "run_cmd", "sops_decrypt_file":
		return unknown(name, "is never run by azdrift")
	case "timestamp", "uuid", "bcrypt": // Unlike Terraform's own, these are known to the plan.
		return unknown(name, "gives a new result on each run")
	case "get_env":
		return f.getEnv
	case "read_terragrunt_config":
		return f.readConfig
	}
	if run := f.textFunction(name); run != nil {
		return func(args []tfeval.Value, at hcl.Range) tfeval.Value {
			texts, marks, failed := textsOf(name, args)
			if failed != nil {
				return *failed
			}
			if !f.Spend(fileSystemWork, at) {
				return tfeval.Stopped
			}
			return run(texts).Marked(marks)
		}
	}
	return nil
}

const fileSystemWork = 200

// textFunction returns those whose arguments are all strings.
func (f *file) textFunction(name string) func(args []string) tfeval.Value {
	switch name {
	case "get_terragrunt_dir":
		return func([]string) tfeval.Value { return pathValue(f.dir) }
	case "get_original_terragrunt_dir":
		return func([]string) tfeval.Value { return pathValue(f.Unit.dir) }
	case "get_parent_terragrunt_dir":
		return f.ofInclude(pathValue)
	case "path_relative_to_include":
		return f.ofInclude(func(dir string) tfeval.Value { return relative(dir, f.dir) })
	case "path_relative_from_include":
		return f.ofInclude(func(dir string) tfeval.Value { return relative(f.dir, dir) })
	case "get_repo_root":
		return f.ofRepository(pathValue)
	case "get_path_from_repo_root":
		return f.ofRepository(func(top string) tfeval.Value { return relative(top, f.dir) })
	case "get_path_to_repo_root":
		return f.ofRepository(func(top string) tfeval.Value { return relative(f.dir, top) })
	case "find_in_parent_folders":
		return f.findInParents
	case "read_tfvars_file":
		return f.readTFVars
	case "mark_as_read":
		return func(args []string) tfeval.Value { return text(strings.Join(args, "")) }
	}
	return nil
}

func unknown(name, why string) tfeval.Function {
	return func(_ []tfeval.Value, at hcl.Range) tfeval.Value {
		return tfeval.Unknown(name+"() "+why).Via(name+"()", at)
	}
}

// textsOf refuses a secret, since paths and names turn up in positions and reasons.
func textsOf(function string, args []tfeval.Value) (texts []string, marks tfeval.Marks, failed *tfeval.Value) {
	for _, arg := range args {
		if !arg.IsKnown() {
			return nil, marks, new(arg.AsUnknown())
		}
		s, problem := textOf(arg)
		if problem != "" {
			return nil, marks, new(tfeval.Unknown("an argument of " + function + "() is not used: " + problem))
		}
		texts, marks = append(texts, s), marks.With(arg.Marks)
	}
	return texts, marks, nil
}

// ofInclude passes on the directory of the included file that a call means.
func (f *file) ofInclude(use func(dir string) tfeval.Value) func([]string) tfeval.Value {
	return func(args []string) tfeval.Value {
		if f != f.own || len(f.includes) == 0 {
			return use(filepath.Dir(f.path))
		}
		for _, included := range f.includes {
			if len(f.includes) == 1 || len(args) == 1 && args[0] == included.label {
				return use(filepath.Dir(included.path))
			}
		}
		return f.Fail("with several includes, a function needs the label of one")
	}
}

func (f *file) ofRepository(use func(top string) tfeval.Value) func([]string) tfeval.Value {
	return func([]string) tfeval.Value {
		if top, found := f.repository(f.dir); found {
			return use(top)
		}
		return tfeval.Unknown("the unit is not in a git repository")
	}
}

func (u *Unit) repository(dir string) (top string, found bool) {
	if parents := u.parents(dir); len(parents) > 0 {
		dir = parents[len(parents)-1]
	}
	return dir, u.isRepository(dir)
}

func (f *file) findInParents(args []string) tfeval.Value {
	for _, dir := range f.parents(f.dir) {
		path := f.configPath(dir)
		if len(args) > 0 && args[0] != "" {
			path = filepath.Join(dir, args[0])
		}
		if f.exists(path) {
			return pathValue(path)
		}
	}
	if len(args) > 1 {
		return text(args[1])
	}
	return f.Fail("find_in_parent_folders() finds no such file")
}

// getEnv never sees azdrift's own environment, which holds its credentials.
func (f *file) getEnv(args []tfeval.Value, at hcl.Range) tfeval.Value {
	if len(args) != 1 && len(args) != 2 {
		return f.Fail("get_env() takes a name and a default")
	}
	names, marks, failed := textsOf("get_env", args[:1])
	if failed != nil {
		return *failed
	}
	call := callOf(names[0])
	if given, found := f.environment(names[0]); found {
		f.env[call] = given
		return given.Via(call, hcl.Range{Filename: "env"}).Marked(marks)
	}
	if len(args) == 1 {
		return tfeval.UnknownOf(compare.UnknownVariable, call+" has no value: give it with --env (env in the settings file)").Via(call, at)
	}
	v := f.asText(args[1], at).Via(call, at).Marked(marks)
	if !v.IsString() || f.confirmed[call] == "" || f.confirmed[call] != v.Exact.AsString() {
		v = f.asDefault(v, call)
	}
	f.env[call] = v
	return v
}

func callOf(variable string) string {
	if !tfmodule.IsIdentifier(variable) {
		return "get_env()"
	}
	return "get_env(" + strconv.Quote(variable) + ")"
}

// environment returns a variable that Terragrunt is run with.
func (u *Unit) environment(name string) (tfeval.Value, bool) {
	value, found := u.loader.Options.Env[name]
	isDeclared := slices.Contains(u.loader.Options.DeclaredEnv, name)
	if isDeclared && !found {
		return tfeval.UnknownOf(compare.UnknownVariable, callOf(name)+" is set when the pipeline runs: give it with --env (env in the settings file)"), true
	}
	// What the state's address spells out is no secret.
	return text(value).Marked(tfeval.Marks{Withheld: isDeclared && u.confirmed[callOf(name)] == ""}), found
}

func (u *Unit) asText(v tfeval.Value, at hcl.Range) tfeval.Value {
	converted, err := u.Conform(v, cty.String, nil, at)
	if err != nil || v.IsNull() {
		return tfeval.Unknown("a value is not the string that is needed")
	}
	return converted
}

func (f *file) readConfig(args []tfeval.Value, at hcl.Range) tfeval.Value {
	if len(args) != 1 && len(args) != 2 {
		return f.Fail("read_terragrunt_config() takes a path and a default")
	}
	paths, marks, failed := textsOf("read_terragrunt_config", args[:1])
	if failed != nil {
		return *failed
	}
	if !f.Spend(fileSystemWork, at) {
		return tfeval.Stopped
	}
	path := f.configPath(resolve(f.dir, paths[0]))
	switch _, err := f.loader.Stat(f.diskPath(path)); {
	case errors.Is(err, fs.ErrNotExist) && len(args) == 2:
		return args[1].Marked(marks)
	case errors.Is(err, fs.ErrNotExist):
		return f.Fail("read_terragrunt_config() needs "+f.diskPath(path)+", which does not exist", args[0])
	case filepath.Base(path) == valuesFile:
		return f.valuesOf(filepath.Dir(path)).Marked(marks)
	}
	c, err := f.read(path)
	if err != nil {
		return tfeval.Unknown(err.Error())
	}
	if len(args) == 1 {
		f.needed = append(f.needed, text(path).Marked(marks))
	}
	for _, included := range c.includes {
		marks = marks.With(included.chosenBy)
	}
	return c.own.exported(c.layers).Marked(marks)
}

func (f *file) readTFVars(args []string) tfeval.Value {
	if len(args) != 1 {
		return f.Fail("read_tfvars_file() takes a path")
	}
	path := f.diskPath(resolve(f.dir, args[0]))
	values, err := f.readVariables(path)
	outside, _ := f.loader.LeavesProject(path, "")
	switch {
	case errors.Is(err, fs.ErrNotExist) && !outside:
		return f.Fail(err.Error())
	case err != nil:
		return tfeval.Unknown(err.Error())
	}
	encoded, history := f.EncodeJSON(values, f.body.SrcRange)
	if !history.IsKnown() {
		return history
	}
	return text(string(encoded)).Marked(tfeval.Marks{Sensitive: outside})
}

// readVariables reads a file of NAME = VALUE.
func (u *Unit) readVariables(onDisk string) (tfeval.Value, error) {
	body, err := u.parse(onDisk, nil)
	if err != nil {
		return tfeval.Value{}, err
	}
	if len(body.Blocks) > 0 {
		return tfeval.Value{}, tfmodule.ErrorAt(body.Blocks[0].TypeRange, "a variable file may hold only NAME = VALUE, not blocks")
	}
	values := map[string]tfeval.Value{}
	for name, a := range body.Attributes {
		values[name] = u.Eval(a.Expr, tfeval.ConstantScope).Via("var."+name, a.NameRange)
	}
	return u.Object(values, tfeval.Marks{}, body.SrcRange), nil
}
