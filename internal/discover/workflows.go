package discover

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// maxExpanded bounds one argument, which variables could otherwise double again and again.
const maxExpanded = 64 << 10

// run follows the steps of a workflow, without running any.
type run struct {
	Environment
	module *Module
	unit   bool
	// variables are those that the tool's file itself sets. No other is ever expanded.
	variables map[string]string
	// unknownVarFile means that plan is given a var file that is not known, and unknownBackend that init is.
	unknownVarFile, unknownBackend bool
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// declare makes an environment of a project. Its workflow is nil if that is not in the file.
func (e *Environments) declare(ctx context.Context, file string, p project, w *workflow) Environment {
	r := &run{Environment: Environment{DeclaredIn: file, Workspace: p.Workspace, project: p.Name + "/" + p.Workspace}, module: &e.module, unit: e.Unit, variables: map[string]string{
		"WORKSPACE": p.Workspace, "PROJECT_NAME": p.Name, "REPO_REL_DIR": p.Dir, "DIR": ".",
	}}
	if tfmodule.CheckWorkspace(p.Workspace) != nil {
		return Environment{}
	}
	steps := []step{{kind: "init"}, {kind: "plan"}}
	if w != nil {
		if len(w.Plan.Steps) > 0 {
			steps = w.Plan.Steps
		}
		for _, v := range slices.Concat(w.Env.State, w.Env.Commands) {
			r.export(v)
		}
	} else if r.whyUnsure = "its workflow is on the Atlantis server"; p.Workflow != "" {
		r.note(r.whyUnsure + ", so what that passes is not known")
	}
	for _, s := range steps {
		switch s.kind {
		case "env":
			r.export(s.variable)
		case "init", "plan":
			r.addArguments(s.kind, strings.Join(append([]string{r.variables["TF_CLI_ARGS"], r.variables["TF_CLI_ARGS_"+s.kind]}, s.arguments...), " "))
		case "run", "multienv":
			r.whyUnsure = "its workflow has a " + s.kind + " step, which azdrift neither reads nor runs"
			r.note(r.whyUnsure)
		}
		// Atlantis adds this one by itself, last.
		if own := filepath.Join(e.module.above(0), "env", p.Workspace+".tfvars"); s.kind == "plan" && strings.HasPrefix(filepath.Base(file), "atlantis") {
			if _, err := e.loader(ctx).Stat(own); err == nil {
				r.Vars = slices.DeleteFunc(r.Vars, func(arg tfmodule.VarArg) bool { return arg.File == own })
				r.Vars = append(r.Vars, tfmodule.VarArg{File: own, Discovered: true})
			}
		}
	}
	hasFile := slices.ContainsFunc(r.Vars, func(arg tfmodule.VarArg) bool { return arg.File != "" })
	if r.varFilesKnown = hasFile && !r.unknownVarFile || w != nil && len(r.Notes) == 0; r.unknownVarFile {
		r.Vars = asGuesses(r.Vars) // The other file may override them.
	}
	r.label, r.WorkspaceUnsure = r.labelOf(p), r.unit && r.whyUnsure != ""
	r.Name = notInName.ReplaceAllString(r.label.String(), "-")
	return r.Environment
}

// labelOf prefers a backend file's name, which the environment has without the tool's file too.
func (r *run) labelOf(p project) label {
	names := []string{"", p.Name, strings.TrimSuffix(p.Workspace, tfmodule.DefaultWorkspace), strings.TrimSuffix(p.Workflow, "default")}
	if last := len(r.Backend) - 1; last >= 0 && r.Backend[last].File != "" && !r.unknownBackend {
		names[0], _ = filepath.Rel(r.module.above(0), r.Backend[last].File)
	}
	for _, name := range names {
		if l, _ := r.module.labelOf(filepath.ToSlash(name)); len(l) > 0 {
			return l
		}
	}
	return nil
}

func (r *run) note(text string) {
	if text = filepath.Base(r.DeclaredIn) + ": " + text; !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// noteUnknown notes an argument of init or plan that is not known.
func (r *run) noteUnknown(command, why string) {
	if r.note(why); command == "plan" {
		r.unknownVarFile = true
	} else {
		r.unknownBackend, r.whyUnsure = true, why
	}
}

func (r *run) expand(text string) (expanded string, known bool) {
	size := len(text)
	known = !strings.Contains(text, "$(") && !strings.Contains(text, "`")
	expanded = os.Expand(text, func(name string) string {
		value, found := r.variables[name]
		if size += len(value); !found || size > maxExpanded {
			known, value = false, ""
		}
		return value
	})
	return expanded, known && !strings.Contains(text, "${{")
}

func (r *run) export(v variable) {
	delete(r.variables, v.Name)
	text := ""
	if v.Value != nil {
		text, r.variables[v.Name] = *v.Value, *v.Value
	}
	if r.unit && tfmodule.IsIdentifier(v.Name) {
		r.Env = append(r.Env, r.assignment(v.Name, text, v.Value != nil && !strings.Contains(text, "${{")))
	} else if name, found := strings.CutPrefix(v.Name, "TF_VAR_"); found && tfmodule.IsIdentifier(name) {
		arg := r.assignment(name, text, v.Value != nil)
		arg.Exported = true
		r.Vars = append(r.Vars, arg)
	}
}

func (r *run) assignment(name, value string, known bool) tfmodule.VarArg {
	return tfmodule.VarArg{
		Assignment: name + "=" + value, Origin: r.DeclaredIn, Withheld: true, Optional: true, Unknown: !known, Discovered: true,
	}
}

// addArguments takes the flags that matter from a command line, which a shell would split.
func (r *run) addArguments(command, line string) {
	words, err := shlex.Split(line)
	if err != nil {
		r.noteUnknown(command, "the arguments of its "+command+" step have a quote that is not closed")
	}
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		flag = command + " " + strings.Replace(flag, "--", "-", 1)
		if !slices.Contains([]string{"init -backend-config", "plan -var-file", "plan -var"}, flag) {
			if _, known := r.expand(words[i]); !known && strings.HasPrefix(words[i], "$") && (i == 0 || strings.Contains(words[i-1], "=")) {
				r.noteUnknown(command, "an argument of its "+command+" step is known only when it runs")
			}
			continue
		}
		if !joined && i+1 < len(words) {
			i++
			value = words[i]
		}
		r.addArgument(command, flag, value)
	}
}

func (r *run) addArgument(command, flag, value string) {
	name, text, isAssignment := strings.Cut(value, "=")
	if isAssignment = isAssignment && flag != "plan -var-file"; !isAssignment {
		text = value
	}
	text, known := r.expand(text)
	var arg tfmodule.VarArg
	switch inRepository := filepath.IsLocal(path.Join(r.module.Path, text)) && !filepath.IsAbs(text); {
	case isAssignment && slices.Contains(tfmodule.CredentialSettings, name) && !known && flag != "plan -var":
		return // azdrift signs in as itself.
	case isAssignment && tfmodule.IsIdentifier(name):
		arg = r.assignment(name, text, known)
	case !isAssignment && known && inRepository && flag != "plan -var" && text != "":
		arg = tfmodule.VarArg{File: filepath.Join(r.module.above(0), text), Discovered: true}
	default:
		r.noteUnknown(command, "what follows "+flag+" is known only when it runs, or is outside the repository")
		return
	}
	if command == "init" {
		r.Backend = append(r.Backend, arg)
	} else {
		r.Vars = append(r.Vars, arg)
	}
}
