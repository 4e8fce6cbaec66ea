package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
)

func announceOne(l *Ledger) { l.Announce(Notice{Severity: compare.Critical}, time.Time{}) }

func noticesIn(t *testing.T, store Store) (n int) {
	t.Helper()
	keeper := NewKeeper(store, time.Now)
	if err := keeper.Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	keeper.View(func(l *Ledger) { n = len(l.Notices) })
	return n
}

func TestRacingProcessesLoseNoUpdate(t *testing.T) {
	store := Directory(t.TempDir())
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() {
			keeper := NewKeeper(store, time.Now)
			for range 5 {
				if err := keeper.Update(t.Context(), announceOne); err != nil {
					t.Error(err)
				}
			}
		})
	}
	processes.Wait()
	if n := noticesIn(t, store); n != 20 {
		t.Errorf("%d of 20 updates were stored", n)
	}
}

// fullDisk is a store whose writes fail while it is full.
type fullDisk struct {
	Store
	full   bool
	writes int
}

func (d *fullDisk) Swap(ctx context.Context, old Revision, data []byte) (Revision, error) {
	if d.writes++; d.full {
		return "", errors.New("no space left on device")
	}
	return d.Store.Swap(ctx, old, data)
}

func TestFailedWriteIsMadeUpLater(t *testing.T) {
	store := &fullDisk{Store: Directory(t.TempDir())}
	keeper := NewKeeper(store, time.Now)
	for _, full := range []bool{false, true, true, false} {
		store.full = full
		if err := keeper.Update(t.Context(), announceOne); (err != nil) != full {
			t.Fatalf("full %v: %v", full, err)
		}
	}
	if n := noticesIn(t, store); n != 4 {
		t.Errorf("%d of 4 updates were stored", n)
	}
	if err := keeper.Update(t.Context(), func(*Ledger) {}); err != nil || store.writes != 4 {
		t.Errorf("an update that changed nothing was written: %v", err)
	}
}

func TestAlikeResourcesAreStoredOnce(t *testing.T) {
	l := New()
	l.Sources["s"] = &Source{Resources: map[string]*Record{}}
	for i := range 100 {
		l.Sources["s"].Resources[fmt.Sprint(i)] = &Record{Values: compare.Values{"a_long_attribute_name": fmt.Sprint(i % 2)}}
	}
	data, err := encode(l, 0)
	if err != nil || len(data) > 2500 {
		t.Fatalf("%d bytes, %v", len(data), err)
	}
	if l, err = decode(data); err != nil || l.Record("s", "7").Values["a_long_attribute_name"] != "1" {
		t.Errorf("%v", err)
	}
}

func TestUnreadableLedgerIsNotTakenForDamaged(t *testing.T) {
	store := Directory(t.TempDir())
	if err := os.Mkdir(store.String(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := NewKeeper(store, time.Now).Update(t.Context(), announceOne); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		``, `null`, `{}`, `{"version":1}`, `{"version":1,"sources":{"s":null}}`, `{"version":1,"sources":{},"notices":[null]}`,
		`{"version":1,"sources":{"s":{"resources":{"k":{"profile":9}}}}}`,
		`{"version":1,"profiles":[{"a":"b"}],"sources":{"s":{"resources":{"k":{"profile":1,"open":{},"told":{"n":{}}}}}}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := decode(data)
		if err != nil {
			if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			return
		}
		now, route := time.Unix(0, 0).UTC(), Route{Name: "n"}
		l.Observe([]Observation{{Source: "s", Result: &compare.Result{}}}, now, now)
		l.Delivered(route.Name, l.Due(route, now), now)
		l.Tidy([]Route{route}, now)
		if data, err = encode(l, 0); err == nil {
			_, err = decode(data)
		}
		if err != nil {
			t.Fatalf("what was read does not survive a pass: %v", err)
		}
	})
}
