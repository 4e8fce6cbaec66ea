package azure

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/internal/armid"
)

// waitingLists has the lists of children take turns from one pass to the next.
type waitingLists struct {
	// before is what the last pass left, oldest first, and places their indexes.
	before []string
	places map[string]int

	mu sync.Mutex
	// pending has, by subscription, those of Storage that this pass has yet to come to.
	pending map[string][]string
	// postponed has each list that this pass came to, and whether it must wait again.
	postponed map[string]bool
}

// Resume has the lists that an earlier pass left, as [Inventory.Waiting] named them,
// read first. Call it before any read.
func (i *Inventory) Resume(waiting []string) {
	w := &i.waiting
	w.before, w.places, w.pending = waiting, map[string]int{}, map[string][]string{}
	for place, path := range waiting {
		if w.places[path] = place; strings.Contains(path, strings.ToLower("/"+storageAccountType+"/")) {
			subscription := armid.ID(path).Subscription()
			w.pending[subscription] = append(w.pending[subscription], path)
		}
	}
}

// Waiting names the lists of children that there was no quota or time for, those that have
// waited longest first. Unless whole, one that nobody asked for keeps its place.
func (i *Inventory) Waiting(whole bool) (waiting []string) {
	w := &i.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range w.before {
		if again, asked := w.postponed[path]; again || !asked && !whole {
			waiting = append(waiting, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.postponed)) {
		if w.postponed[path] && w.place(path) == len(w.before) {
			waiting = append(waiting, path)
		}
	}
	return waiting
}

func (w *waitingLists) place(path string) int {
	if place, found := w.places[path]; found {
		return place
	}
	return len(w.before)
}

// begin returns how many lists of the subscription have a prior claim on Storage's
// quota. They may belong to a state that is read later.
func (w *waitingLists) begin(path string) (ahead int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.postponed == nil {
		w.postponed = map[string]bool{}
	}
	if _, asked := w.postponed[path]; !asked {
		w.postponed[path] = false
	}
	subscription := armid.ID(path).Subscription()
	pending := w.pending[subscription]
	if ahead = slices.Index(pending, path); ahead < 0 {
		return len(pending)
	}
	w.pending[subscription] = slices.Delete(pending, ahead, ahead+1)
	return ahead
}

func (w *waitingLists) postpone(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.postponed[path] = true
}
