package pass

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfconfig"
)

const (
	// maxRounds is how many data sources can lead, one to the next, to a value.
	maxRounds     = 4
	lookupsAtOnce = 4
)

// lookups answers what one source's data sources read.
type lookups struct {
	*checker
	unit     *sources.Unit
	receipts map[tfconfig.LookupKey]receipt
}

// receipt tells a later pass whether an answer still holds, without the answer.
type receipt struct {
	lookup tfconfig.Lookup
	// version is that of an upstream state, if it can be relied on.
	version string
	digest  [sha256.Size]byte
}

// answer adds the answers that are missing, and reports whether there were any.
func (l *lookups) answer(ctx context.Context, asked map[tfconfig.LookupKey]tfconfig.Lookup, answers map[tfconfig.LookupKey]tfconfig.Answer) bool {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(asked)), func(key tfconfig.LookupKey) bool {
		_, answered := answers[key]
		return answered
	})
	found, receipts := make([]tfconfig.Answer, len(keys)), make([]receipt, len(keys))
	parallel.Each(len(keys), lookupsAtOnce, func(i int) { found[i], receipts[i] = l.fetch(ctx, receipt{lookup: asked[keys[i]]}) })
	for i, key := range keys {
		answers[key], l.receipts[key] = found[i], receipts[i]
	}
	return len(keys) > 0
}

// receiptsOf leaves out what only an earlier round asked for.
func (l *lookups) receiptsOf(asked map[tfconfig.LookupKey]tfconfig.Lookup) (receipts []receipt) {
	for key, r := range l.receipts {
		if _, used := asked[key]; used {
			receipts = append(receipts, r)
		}
	}
	return receipts
}

// unchanged reports whether each answer is as it was, and brings the receipts up to date.
func (l *lookups) unchanged(ctx context.Context, receipts []receipt) bool {
	for i, before := range receipts {
		_, now := l.fetch(ctx, before)
		if now.digest != before.digest {
			return false
		}
		receipts[i] = now
	}
	return true
}

// fetch returns no answer if the state still has the version of an earlier receipt.
func (l *lookups) fetch(ctx context.Context, before receipt) (answer tfconfig.Answer, now receipt) {
	var err error
	if now.lookup = before.lookup; now.lookup.Backend == nil {
		answer, err = l.readResource(ctx, now.lookup.ID)
	} else if answer.Outputs, now.version, err = l.readOutputs(ctx, now.lookup, before.version); err == nil && answer.Outputs == nil {
		return answer, before
	}
	if err != nil {
		answer.Problem = strings.TrimSuffix(err.Error(), ".")
	}
	now.digest = sha256.Sum256(fmt.Appendf(nil, "%#v", answer)) // Maps print in order.
	return answer, now
}

func (l *lookups) readResource(ctx context.Context, id string) (tfconfig.Answer, error) {
	if slices.ContainsFunc(l.unit.Exclude, func(exclude settings.Exclude) bool { return isExcluded(id, exclude) }) {
		return tfconfig.Answer{}, errors.New("its subscription is excluded")
	}
	ref := compare.Ref{ID: id, Type: compare.TypeOf(id), Tags: true}
	if ref.Type == nil {
		ref.Type = compare.GroupType()
	}
	switch live := l.inventory.Read(ctx, []compare.Ref{ref})[compare.Key(id)]; live.Status {
	case compare.Found:
		return tfconfig.Answer{Properties: live.Properties, Tags: live.Tags}, nil
	case compare.Gone:
		return tfconfig.Answer{}, errors.New("what it names is not in Azure")
	default:
		return tfconfig.Answer{}, errors.New(live.Problem)
	}
}

func (l *lookups) readOutputs(ctx context.Context, lookup tfconfig.Lookup, known string) (prior.Outputs, string, error) {
	place, err := l.unit.Upstream(lookup.Backend, lookup.Private)
	if errors.Is(err, sources.ErrPrivate) {
		return nil, "", err
	}
	var outputs prior.Outputs
	if err == nil {
		shared, _ := l.upstreams.LoadOrStore(place.Key, &upstream{})
		outputs, known, err = shared.(*upstream).read(ctx, place, known)
	}
	switch {
	case err == nil:
		return outputs, known, nil
	case lookup.Secret:
		return nil, "", errors.New("the cause is withheld, since the state's address comes from a sensitive value or another state")
	case hint.Of(err) != "":
		return nil, "", fmt.Errorf("%w. %s", err, hint.Of(err))
	}
	return nil, "", err
}

// upstream is one pass's reading of a state, for all sources that use it.
type upstream struct {
	mutex   sync.Mutex
	outputs prior.Outputs
	version string
	err     error
}

// read returns no outputs if the state is known to have the version.
func (u *upstream) read(ctx context.Context, place sources.Upstream, known string) (prior.Outputs, string, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.outputs == nil && u.err == nil && (known == "" || known != u.version) {
		u.outputs, u.version, u.err = place.ReadOutputs(ctx, known)
	}
	return u.outputs, u.version, u.err
}
