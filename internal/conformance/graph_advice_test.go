//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The code in a step is told from its text by its shape.
var (
	printedCommand = regexp.MustCompile(`(?m)\bterraform (?:-chdir=\S+ )?((?:apply|untaint|import|state rm)\b.*)$`)
	printedEdit    = regexp.MustCompile(`(?m)(?:^|: )(\w+ [={] .*|# .*)  # (comes from \S+, )?(\S+):(\d+)$`)
	shellWord      = regexp.MustCompile(`(?:[^' ]|'[^']*')+`)
	assignment     = regexp.MustCompile(`^(\w+) = (.*)$`)
	ignoredList    = regexp.MustCompile(`ignore_changes = \[(.*?)\]`)
)

// dropTrigger is in the one step without code that needs no person.
const dropTrigger = "out of replace_triggered_by"

// follower carries out the steps of a report without understanding them.
type follower struct {
	*graphBatch
	// lines holds the files that were edited. An entry may grow into several lines,
	// so that the numbers in the report stay good.
	lines map[string][]string
	done  map[string]bool
	// log has the steps that were taken, and manual the graphs in which one needs a person.
	log    map[*graph][]string
	manual map[*graph]bool
}

// followAdvice takes the first step of each finding, then the second, and so on. It
// returns how many graphs had advice that needs no person, and how many had other advice.
func (b *graphBatch) followAdvice(misjudged map[*graph]bool) (followed, manual int) {
	f := &follower{b, map[string][]string{}, map[string]bool{}, map[*graph][]string{}, maps.Clone(misjudged)}
	// Terraform refuses -target beside a pending move, and another graph's is not at issue.
	for address := range b.state {
		if _, n := b.find(address); n.moved {
			b.terraform("state", "mv", address, strings.Replace(address, n.name, n.label(true), 1)).succeeded(b.t)
		}
	}
	var planned map[string]outcome
	for round, steps := range f.rounds(b.scan()) {
		f.take(steps)
		planned = b.losses()
		verdicts := b.verdicts(b.scan())
		for id, in := range b.instances {
			if in.holdsData && planned[id].destroys() && verdicts[id] == "" && !misjudged[in.graph] {
				b.t.Errorf("%s: after step %d Terraform says %s, and azdrift nothing\n%s", in.address, round+1, planned[id], f.stepsTaken(in.graph))
			}
		}
	}
	for id, in := range b.instances {
		if o := planned[id]; in.holdsData && (o.destroys() || o == blocked) && !f.manual[in.graph] {
			b.t.Errorf("%s: after the last step Terraform still says %s\n%s", in.address, o, f.stepsTaken(in.graph))
		}
	}
	for g := range f.log {
		if !f.manual[g] {
			followed++
		}
	}
	return followed, len(f.manual)
}

func (f *follower) stepsTaken(g *graph) string {
	return fmt.Sprintf("> %s\n%s", strings.Join(f.log[g], "\n> "), f.describe(g))
}

type step struct {
	instance
	finding *finding
	text    string
}

// rounds sorts the steps that hold code by their place in their finding. Moved blocks
// wait for the last round, because of -target.
func (f *follower) rounds(scanned report) [][]step {
	rounds, moves := make([][]step, 1), []step(nil)
	for _, found := range scanned.Findings {
		if !found.Outcome.destroys() && found.Outcome != blocked {
			continue
		}
		in := f.instances[strings.ToLower(found.ID)]
		texts := slices.DeleteFunc(slices.Clone(found.Steps), func(text string) bool {
			return !printedMove.MatchString(text) && !printedCommand.MatchString(text) && !printedEdit.MatchString(text) && !strings.Contains(text, dropTrigger)
		})
		// ignore_changes is offered in place of the other edits, and either has to do.
		if i := slices.IndexFunc(texts, ignoredList.MatchString); i >= 0 && len(texts) > 1 && in.graph.prefersEdits {
			texts = slices.Delete(texts, i, i+1)
		}
		if len(texts) == 0 {
			f.manual[in.graph] = true
		}
		for i, text := range texts {
			if i == len(rounds) {
				rounds = append(rounds, nil)
			}
			if printedMove.MatchString(text) {
				moves = append(moves, step{in, &found, text})
			} else {
				rounds[i] = append(rounds[i], step{in, &found, text})
			}
		}
	}
	rounds[len(rounds)-1] = append(rounds[len(rounds)-1], moves...)
	return rounds
}

// take carries out one round: the commands, with all applies of a kind as one, then the edits.
func (f *follower) take(steps []step) {
	applies := map[bool][]string{}
	for _, s := range steps {
		f.log[s.graph] = append(f.log[s.graph], s.address+": "+s.text)
		for _, match := range printedCommand.FindAllStringSubmatch(s.text, -1) {
			words := shellWord.FindAllString(match[1], -1)
			for i, word := range words {
				words[i] = strings.ReplaceAll(word, "'", "")
			}
			if words[0] == "apply" {
				refresh := slices.Contains(words, "-refresh-only")
				applies[refresh] = append(applies[refresh], words[1:]...)
			} else if f.first(match[1]) {
				f.terraform(words...).succeeded(f.t)
			}
		}
	}
	f.azure.ClearRequests()
	for _, refresh := range []bool{true, false} {
		if len(applies[refresh]) > 0 {
			f.apply(applies[refresh]...).succeeded(f.t)
		}
	}
	for _, request := range f.azure.Writes() {
		for id, in := range f.instances {
			if request.Method == http.MethodDelete && in.holdsData && strings.HasPrefix(id+"/", strings.ToLower(request.Path)+"/") {
				f.t.Errorf("%s: a step deleted it\n%s", in.address, f.stepsTaken(in.graph))
			}
		}
	}

	for _, s := range steps {
		for _, moved := range printedMove.FindAllString(s.text, -1) {
			if f.first(moved) {
				f.file(s.graph.name + ".tf")[0] = moved + "\n" + f.file(s.graph.name + ".tf")[0]
			}
		}
		if strings.Contains(s.text, dropTrigger) && !f.dropTrigger(s.finding) {
			f.manual[s.graph] = true
		}
		for _, match := range printedEdit.FindAllStringSubmatch(s.text, -1) {
			number, _ := strconv.Atoi(match[4]) // The pattern takes only digits.
			if f.first(match[1]+match[3]+match[4]) && !f.edit(s, match[3], number-1, match[1], match[2] != "") {
				f.manual[s.graph] = true
			}
		}
	}
	for path, lines := range f.lines {
		f.write(path, strings.Join(lines, "\n"))
	}
}

// first reports whether a piece of code has not been carried out yet.
func (f *follower) first(code string) bool {
	seen := f.done[code]
	f.done[code] = true
	return !seen
}

func (f *follower) file(path string) []string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.dir, path)
	}
	if f.lines[path] == nil {
		text, err := os.ReadFile(path)
		must(f.t, err)
		f.lines[path] = strings.Split(string(text), "\n")
	}
	return f.lines[path]
}

// edit carries out a line of code at a line of a file, which starts a block, is one
// argument, or is where an indirect value comes from. It reports false where it takes a
// person to see what is meant.
func (f *follower) edit(s step, path string, at int, code string, indirect bool) bool {
	lines := f.file(path)
	if ignored := ignoredList.FindStringSubmatch(code); ignored != nil {
		ignore(lines[at:], ignored[1])
		return true
	}
	written, wanted := assignment.FindStringSubmatch(strings.TrimSpace(lines[at])), assignment.FindStringSubmatch(code)
	if wanted != nil {
		if old := quoted(s.finding.configured(wanted[1])); old != `""` && strings.Contains(lines[at], old) {
			lines[at] = strings.Replace(lines[at], old, wanted[2], 1)
			return true
		}
	}
	switch {
	case f.servesTwo(path, lines[:at+1]):
		return false
	case strings.HasPrefix(code, "# leave out") && written != nil:
		lines[at] = written[1] + " = null"
	case wanted == nil || indirect && (written == nil || written[1] != "the_"+wanted[1]):
		return false
	case written != nil:
		lines[at] = written[1] + " = " + wanted[2]
	default:
		lines[at] += "\n" + code
	}
	return true
}

// dropTrigger takes out the last trigger in a finding's chain, if that has one.
func (f *follower) dropTrigger(found *finding) bool {
	for _, link := range slices.Backward(found.Chain) {
		if link.Position.Line == 0 {
			continue
		}
		if line := &f.file(link.Position.File)[link.Position.Line-1]; strings.Contains(*line, "replace_triggered_by") {
			*line = "replace_triggered_by = []"
			return true
		}
	}
	return false
}

// configured returns the value that a finding, or the start of its chain, wants changed.
func (f *finding) configured(attribute string) string {
	if len(f.Chain) > 0 && strings.HasPrefix(f.Chain[0].Text, attribute+" ") {
		_, value, _ := strings.Cut(f.Chain[0].Text, " → ")
		return value
	}
	for _, c := range f.Changes {
		if c.Attribute == attribute {
			return c.Config
		}
	}
	return ""
}

// servesTwo reports whether the last of these lines is in a block with two instances.
func (f *follower) servesTwo(path string, lines []string) bool {
	header := filepath.Base(filepath.Dir(path))
	for _, line := range lines {
		if strings.HasSuffix(line, "{") && !strings.HasPrefix(line, " ") && !strings.HasSuffix(path, "main.tf") {
			header = line
		}
	}
	if !nodePattern.MatchString(header) {
		return false
	}
	_, n := f.find(header)
	return n.repeat == "for_each"
}

// ignore adds to the ignore_changes of the block that lines starts with.
func ignore(lines []string, names string) {
	body := lines[:slices.Index(lines, "}")]
	if i := slices.IndexFunc(body, ignoredList.MatchString); i >= 0 {
		body[i] = ignoredList.ReplaceAllString(body[i], "ignore_changes = [$1, "+names+"]")
	} else if i := slices.Index(body, "  lifecycle {"); i >= 0 {
		body[i] += "\nignore_changes = [" + names + "]"
	} else {
		body[0] += "\nlifecycle {\nignore_changes = [" + names + "]\n}"
	}
}
