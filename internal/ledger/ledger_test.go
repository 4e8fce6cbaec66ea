package ledger

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
)

func announceOne(ctx context.Context, l *Ledger) error {
	return l.RecordLocks(ctx, LockUpdate{Notices: []Notice{{Severity: compare.Critical}}})
}

func noticesIn(t *testing.T, store Store) int {
	t.Helper()
	l := New(store, time.Now)
	succeed(t, l.Load(t.Context()))
	return len(l.Snapshot().contents.Notices)
}

func TestFailedWriteIsMadeUpLater(t *testing.T) {
	store := &memoryStore{}
	l := New(store, time.Now)
	for _, full := range []bool{false, true, true} {
		store.full = full
		if err := announceOne(t.Context(), l); (err != nil) != full {
			t.Fatalf("full %v: %v", full, err)
		}
	}
	store.full = false
	succeed(t, l.Sync(t.Context()))
	if n := noticesIn(t, store); n != 3 {
		t.Errorf("%d of 3 updates were stored", n)
	}
	if err := l.Sync(t.Context()); err != nil || store.writes != 4 {
		t.Errorf("an update that changed nothing was written: %v", err)
	}
}

func TestSeeingAFindingAgainIsStoredHourlyAndByEachProcess(t *testing.T) {
	store, now := &memoryStore{}, time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	daemon := New(store, clock)
	for i, step := range []struct {
		ledger *Ledger
		after  time.Duration
		stored bool
	}{{daemon, 0, true}, {daemon, time.Minute, false}, {daemon, 58 * time.Minute, false}, {daemon, time.Minute, true}, {New(store, clock), time.Minute, true}} {
		now = now.Add(step.after)
		succeed(t, step.ledger.Observe(t.Context(), Observation{Sources: []SourceResult{verdict("prod", "a=critical")}}))
		stored, err := decode(store.data)
		succeed(t, err)
		key := Key{"prod", "a"}
		if stored.open(key).LastSeen.Equal(now) != step.stored || !step.ledger.current.open(key).LastSeen.Equal(now) || !step.ledger.Stored() {
			t.Errorf("step %d: stored %v at %v", i, stored.open(key).LastSeen, now)
		}
	}
}

func TestUnreadableLedgerIsNotTakenForDamaged(t *testing.T) {
	store := Directory(t.TempDir())
	succeed(t, os.Mkdir(store.String(), 0o700))
	if err := announceOne(t.Context(), New(store, time.Now)); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// A field that equal forgets would be lost without a word.
func TestEveryStoredFieldCountsAsAChange(t *testing.T) {
	noticesEachField(t, (*contents).equal)
	noticesEachField(t, (*source).equal, "Failure")
	noticesEachField(t, (*record).equal)
	noticesEachField(t, (*openFinding).equal, "LastSeen")
	noticesEachField(t, func(a, b *compare.Seen) bool { return sameSeen(*a, *b) })
}

func noticesEachField[T any](t *testing.T, equal func(a, b *T) bool, wording ...string) {
	t.Helper()
	for field := range reflect.TypeFor[T]().Fields() {
		if !field.IsExported() || slices.Contains(wording, field.Name) {
			continue
		}
		var zero, changed T
		if fill(reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index), 4); equal(&zero, &changed) {
			t.Errorf("a change of %T's %s goes unnoticed", zero, field.Name)
		}
	}
}

// fill makes a value differ from its zero.
func fill(v reflect.Value, depth int) {
	switch {
	case depth == 0 || !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth-1)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

// A restart must not close a finding on what the daemon had put off storing.
func TestWhatKeepsAFindingOpenIsStoredAtOnce(t *testing.T) {
	for name, change := range map[string]func(*compare.Result){
		"why the configuration is unknown": func(r *compare.Result) { r.Resources[0].Reason = "var.sku has no value" },
		"the chain":                        func(r *compare.Result) { r.Findings[0].Chain = []compare.Link{{Address: "b"}} },
		"a child":                          func(r *compare.Result) { r.Findings[0].Children = []compare.Child{{Address: "b"}} },
		"the origin":                       func(r *compare.Result) { r.Findings[0].Origin = &compare.Origin{Address: "b"} },
		"what was read":                    func(r *compare.Result) { r.Findings[0].Changes[0].NotRead = true },
		"what is ignored":                  func(r *compare.Result) { r.Findings[0].Changes[0].Ignored = true },
		"state's value":                    func(r *compare.Result) { r.Findings[0].Changes[0].State = "ZRS" },
		"a conversion":                     func(r *compare.Result) { r.Findings[0].Changes[0].ConvertingTo = "ZRS" },
	} {
		store := &memoryStore{}
		daemon := New(store, time.Now)
		observe := func(change func(*compare.Result)) (stored bool) {
			source, writes := verdict("prod", "a=critical"), store.writes
			source.Result.Findings[0].Changes = []compare.Change{{Attribute: "sku"}}
			change(source.Result)
			succeed(t, daemon.Observe(t.Context(), Observation{Sources: []SourceResult{source}}))
			return store.writes > writes
		}
		if observe(func(*compare.Result) {}); !observe(change) || observe(change) {
			t.Errorf("a change of %s is not stored just once", name)
		}
	}
}

func TestANameThatIsNotUTF8DoesNotDamageTheLedger(t *testing.T) {
	store := &memoryStore{}
	for range 3 {
		// The write may be refused.
		_ = New(store, time.Now).Observe(t.Context(), Observation{Sources: []SourceResult{verdict("caf\xe9", "a=critical")}, AllSources: true})
		if _, err := decode(store.data); err != nil {
			t.Fatal(err)
		}
	}
}
