package discover

import "slices"

// Claim guesses which states are the root module's, for a pipeline that builds their keys.
// It returns the indexes of those whose key has the module's name, and fits no other better.
func (e *Environments) Claim(states []Stored) (claimed []int) {
	m := &e.module
	var unclaimed []int
	for i, s := range states {
		words := wordsOf(s.Name)
		own := nameScore(m.Name, words)
		if slices.ContainsFunc(m.Roots, func(root string) bool { return root != m.Name && nameScore(root, words) >= max(own, 0) }) {
			continue
		}
		if own > 0 {
			claimed = append(claimed, i)
		} else if own == 0 || len(m.Roots) == 1 {
			unclaimed = append(unclaimed, i)
		}
	}
	if len(claimed) > 0 {
		return claimed
	}
	// A module with no name to go by gets, of each environment, the key that is most like the repository's name.
	type best struct{ index, score int }
	bests, repository, hasNames := map[string]best{}, significantWords(m.Top+"/"+m.Path), len(e.labels()) > 0
	for _, i := range unclaimed {
		env := e.namedIn(states[i].Name).String() + " " + states[i].Workspace
		switch score := 1 + countIn(repository, wordsOf(states[i].Name)); {
		case hasNames && env == " ":
		case score > bests[env].score:
			bests[env] = best{i, score}
		case score == bests[env].score:
			bests[env] = best{-1, score}
		}
	}
	for _, b := range bests {
		if b.index >= 0 {
			claimed = append(claimed, b.index)
		}
	}
	slices.Sort(claimed)
	return claimed
}

// nameScore is how many words of a root module's path a key has. It is negative if the
// key lacks the module's own name, and zero if there is none.
func nameScore(root string, key []string) int {
	if !hasAll(key, ownName(root)) {
		return -1
	}
	return countIn(significantWords(root), key)
}

func countIn(words, key []string) int {
	return len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(word string) bool { return !slices.Contains(key, word) }))
}
