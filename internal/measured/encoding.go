package measured

import (
	_ "embed"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
)

//go:embed arguments.txt
var data string

// legend heads the file, and defines its format.
const legend = `# Written by "make catalog". Do not edit.
# A type, then the releases of azurerm that have it; "!" marks one that would plan nothing.
# Below it, each argument: its path, its kind and flags, then what was measured.
#   kind     S string, N number, B bool, L list, K block, O other
#   flags    r required, o optional, c computed, s sensitive, w write-only, u unordered, x rewritten
#   changes  a added, d dropped, r raised, l lowered, e edited, c recased, u made unknown
#   R= replaces, I= ignores, U= unmeasured, P= a pair that replaces, D= default, V= only in these releases
`

// The letters are in the order of the constants, and of Argument.flags.
const (
	kindLetters   = "SNBLKO"
	flagLetters   = "rocswux"
	changeLetters = "adrlecu"
)

func (a *Argument) flags() []*bool {
	return []*bool{&a.Required, &a.Optional, &a.Computed, &a.Sensitive, &a.WriteOnly, &a.Unordered, &a.Rewritten}
}

// index finds the types when one is first asked for, and decodes none.
var index = sync.OnceValue(func() map[string]func() []Type {
	types := map[string]func() []Type{}
	for entry := range strings.SplitSeq(data[len(legend):], "\n\n") {
		if name, rest, found := strings.Cut(strings.TrimPrefix(entry, "\n"), ":"); found {
			types[name] = sync.OnceValue(func() []Type { return decodeType(rest) })
		}
	}
	return types
})

// Of returns a type as each release that has it answered, oldest first, or nil.
// Callers must not change the result.
func Of(terraformType string) []Type {
	if decode := index()[terraformType]; decode != nil {
		return decode()
	}
	return nil
}

func decodeType(entry string) []Type {
	header, lines, _ := strings.Cut(entry, "\n")
	var releases []Type
	for release := range strings.SplitSeq(strings.TrimSpace(header), " ") {
		version, failed := strings.CutSuffix(release, "!")
		releases = append(releases, Type{Version: version, Failed: failed})
	}
	for line := range strings.Lines(lines) {
		argument, only := decodeArgument(line)
		for i, release := range releases {
			if only == nil || slices.Contains(only, release.Version) {
				releases[i].Arguments = append(releases[i].Arguments, argument)
			}
		}
	}
	return releases
}

func decodeArgument(line string) (a Argument, only []string) {
	fields := strings.Fields(line)
	a.Path, a.Kind = fields[0], Kind(strings.IndexByte(kindLetters, fields[1][0]))
	for i, flag := range a.flags() {
		*flag = strings.Contains(fields[1], flagLetters[i:i+1])
	}
	for _, field := range fields[2:] {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "R":
			a.Replaces = decodeChange(value)
		case "I":
			a.Ignores = decodeChange(value)
		case "U":
			a.Unmeasured = decodeChange(value)
		case "P":
			from, to, _ := strings.Cut(value, ">")
			a.Pairs = append(a.Pairs, [2]string{unescape(from), unescape(to)})
		case "D":
			a.Default = unescape(value)
		case "V":
			only = strings.Split(value, ",")
		}
	}
	return a, only
}

func decodeChange(letters string) (change Change) {
	for _, letter := range letters {
		change |= 1 << strings.IndexRune(changeLetters, letter)
	}
	return change
}

func unescape(text string) string {
	plain, _ := url.PathUnescape(text) // Encode wrote it.
	return plain
}

// Encode returns the text of arguments.txt. Releases that agree on an argument share its line.
func Encode(types map[string][]Type) string {
	var text strings.Builder
	text.WriteString(legend)
	for _, name := range slices.Sorted(maps.Keys(types)) {
		text.WriteString("\n" + name + ":")
		versions := map[string][]string{}
		for _, release := range types[name] {
			if release.Version != "" {
				text.WriteString(" " + release.Version)
			}
			if release.Failed {
				text.WriteString("!")
			}
			for _, argument := range release.Arguments {
				line := encodeArgument(argument)
				versions[line] = append(versions[line], release.Version)
			}
		}
		for _, line := range slices.Sorted(maps.Keys(versions)) {
			text.WriteString("\n " + line)
			if len(versions[line]) < len(types[name]) {
				text.WriteString(" V=" + strings.Join(versions[line], ","))
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

func encodeArgument(a Argument) string {
	line := a.Path + " " + kindLetters[a.Kind:a.Kind+1]
	for i, flag := range a.flags() {
		if *flag {
			line += flagLetters[i : i+1]
		}
	}
	for i, change := range []Change{a.Replaces, a.Ignores, a.Unmeasured} {
		if change != 0 {
			line += fmt.Sprintf(" %c=", "RIU"[i])
		}
		for bit, letter := range changeLetters {
			if change&(1<<bit) != 0 {
				line += string(letter)
			}
		}
	}
	for _, pair := range a.Pairs {
		line += " P=" + url.PathEscape(pair[0]) + ">" + url.PathEscape(pair[1])
	}
	if a.Default != "" {
		line += " D=" + url.PathEscape(a.Default)
	}
	return line
}
