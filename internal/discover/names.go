package discover

import (
	"slices"
	"strings"
	"unicode"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	environmentFolders = "env envs environment environments stages"
	backendWords       = "backend backends tfbackend state states tfstate remote"
)

var (
	isEnvironmentFolder = setOf(environmentFolders)
	isBackendWord       = setOf(backendWords)
	// isFiller has the words of a file's name or a state's key that say nothing of its environment.
	isFiller = setOf(environmentFolders + " " + backendWords + ` terraform tofu tf tfvars auto json hcl conf cfg ini config configs
		configuration configurations var vars variable variables values param params parameters input inputs settings workspace workspaces
		azure azurerm deploy deployment deployments pipeline pipelines ci infra infrastructure iac src subscriptions regions tenants targets`)
	// isShared has names for a file of all environments, unless one environment has that name.
	isShared  = setOf("common global globals shared base defaults all")
	isExample = setOf("example examples sample samples template templates tpl tmpl dist bak tests")
)

// fold keeps the length of a name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_':
			return '-'
		case r < unicode.MaxASCII:
			return unicode.ToLower(r)
		}
		return r
	}, strings.ToValidUTF8(name, "?"))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func significantWords(text string) []string {
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return isFiller[word] })
}

func hasWord(text string, set map[string]bool) bool {
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return set[word] })
}

func hasAll(words, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}

// ownName returns the words of the last folder in a path that has any to tell it by.
func ownName(path string) []string {
	for _, folder := range slices.Backward(strings.Split(path, "/")) {
		if words := significantWords(folder); len(words) > 0 {
			return words
		}
	}
	return nil
}

// label is what a path says of its environment: "env/prod/weu.tfvars" is prod and weu.
type label []string

func (l label) String() string { return strings.Join(l, "-") }

func (l label) is(other label) bool { return len(l) > 0 && fold(l.String()) == fold(other.String()) }

func (l label) has(part string) bool {
	return slices.ContainsFunc(l, func(own string) bool { return fold(own) == fold(part) })
}

// labelOf drops fillers, and the folders that lead to the root module. named reports
// whether the path had one of those.
func (m *Module) labelOf(path string) (l label, named bool) {
	isSeparator := func(r rune) bool { return r == '/' || r == '.' }
	own := strings.FieldsFunc(fold(m.Path), isSeparator)
	for _, part := range strings.FieldsFunc(strings.ToValidUTF8(path, "?"), isSeparator) {
		for before := ""; part != before && part != ""; {
			before = part
			words := strings.Split(fold(part), "-")
			for _, word := range slices.Concat(own, slices.DeleteFunc([]string{words[0], words[len(words)-1]}, func(w string) bool { return !isFiller[w] })) {
				if part = trimWord(part, word); part != before {
					named = named || len(significantWords(word)) > 0
					break
				}
			}
		}
		if part != "" {
			l = append(l, part)
		}
	}
	return l, named
}

func trimWord(part, word string) string {
	switch folded := fold(part); {
	case folded == word:
		return ""
	case strings.HasPrefix(folded, word+"-"):
		return part[len(word)+1:]
	case strings.HasSuffix(folded, "-"+word):
		return part[:len(part)-len(word)-1]
	}
	return part
}
