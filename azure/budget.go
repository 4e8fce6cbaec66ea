package azure

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
)

// What one inventory may spend on a type in a subscription, besides lists.
// Storage allows 800 reads in five minutes, and Terraform needs them too.
const (
	maxSingleReads     = 200
	maxConversionReads = 100
	// maxReadsByID is for a type that no list serves. Azure allows 500 vaults in a region.
	maxReadsByID = 2000
	// maxRefusals in a group where nothing was readable ends the reads there.
	maxRefusals = 5
	// maxFaults in a row ends them all.
	maxFaults = 3
	// An older role lacks a newer type everywhere. So many refusals before anything was
	// readable end the single reads of such a type, or its lists.
	maxRefusedProbes = 3
	maxRefusedLists  = 10
)

// budget bounds an inventory's single reads, or its lists of children, of one type in one subscription.
type budget struct {
	op operation
	budgetLimits
	// probing has reads go one at a time for as long as all are refused.
	probing sync.Mutex

	mu        sync.Mutex
	spent     int
	faults    int
	lastFault error
	groups    map[string]access
	all       access
	// exhausted is made once, since every resource that is left over keeps its text.
	exhausted error
}

// budgetLimits are how many reads there may be, and how many refusals in one group and in all. The last may be 0.
type budgetLimits struct{ limit, inGroup, inAll int }

type access struct {
	readable    bool
	refusals    int
	lastRefusal error
}

func (a access) closed(after int) bool { return after > 0 && a.refusals >= after && !a.readable }

func (i *Inventory) budgetOf(op operation, limits budgetLimits) *budget {
	return i.budgets.Get(op, func() *budget { return &budget{op: op, budgetLimits: limits, groups: map[string]access{}} })
}

// spend makes one read if the budget allows it. cause is as for take.
func (b *budget) spend(group string, cause error, read func() error) error {
	if b.inAll > 0 {
		if b.probing.Lock(); b.anyReadable() {
			b.probing.Unlock()
		} else {
			defer b.probing.Unlock()
		}
	}
	if err := b.take(group, cause); err != nil {
		return err
	}
	err := read()
	b.record(group, err)
	return err
}

func (b *budget) anyReadable() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.all.readable
}

// take permits one read, or says why not. cause is the failure that made single
// reads necessary, if any, and so is the one to report when they run out.
func (b *budget) take(group string, cause error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch access := b.groups[strings.ToLower(group)]; {
	case b.faults >= maxFaults:
		return b.lastFault
	case access.closed(b.inGroup):
		return access.lastRefusal
	case b.all.closed(b.inAll):
		return b.all.lastRefusal
	case b.spent < b.limit:
		b.spent++
		return nil
	}
	if b.exhausted == nil {
		b.exhausted = fmt.Errorf("%s: more than %d resources need a read of their own (%s); the rest were left, to spare Azure's quota",
			b.op.scope(), b.limit, b.op.action)
	}
	return cmp.Or(cause, b.exhausted)
}

// record notes how a read went.
func (b *budget) record(group string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	access := b.groups[strings.ToLower(group)]
	switch failed := failureOf(err); {
	case err == nil || failed.gone():
		access.readable, b.all.readable, b.faults = true, true, 0
	case failed.refused():
		access.refusals, access.lastRefusal = access.refusals+1, err
		b.all.refusals, b.all.lastRefusal = b.all.refusals+1, err
	case failed.transient() || failed.malformed || failed.throttled():
		b.faults, b.lastFault = b.faults+1, err
	}
	b.groups[strings.ToLower(group)] = access
}
