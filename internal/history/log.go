package history

import (
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxAge is how long an event is kept.
	MaxAge = 90 * 24 * time.Hour
	// A burst is more than burstSize events of one kind at one time. Bursts have
	// a limit of their own, so that a storm can't push out everything else.
	burstSize                  = 100
	maxInBursts, maxOutsideOne = 50_000, 20_000

	formatVersion = 1
)

// Why a stored log can't be read.
var (
	ErrDamaged = errors.New("the history is damaged")
	errNewer   = errors.New("the history was written by a newer azdrift, and is left as it is")
)

// Log is events, oldest first.
type Log struct {
	Events []Event `json:"events"`
	// DroppedUntil is the time of the newest event that was dropped for size.
	DroppedUntil time.Time `json:"dropped_until,omitzero"`
}

type document struct {
	Version int `json:"version"`
	Log
}

// Encode returns the stored form.
func (l Log) Encode() ([]byte, error) {
	return json.Marshal(document{formatVersion, l}, jsontext.AllowInvalidUTF8(true))
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Log, error) {
	var d document
	switch err := json.Unmarshal(data, &d); {
	case d.Version > formatVersion:
		return Log{}, errNewer
	case err != nil || d.Version < 1:
		return Log{}, ErrDamaged
	}
	return d.Log, nil
}

// With returns the log with those events that it lacks, so that adding them again
// after a crash changes nothing.
func (l Log) With(events []Event) Log {
	type identity struct {
		time                time.Time
		kind                Kind
		source, address, id string
	}
	identify := func(e *Event) identity {
		if e.ID != "" {
			return identity{e.Time, e.Kind, e.Source, "", e.ID}
		}
		return identity{e.Time, e.Kind, e.Source, e.Address, ""}
	}
	lacks := make(map[identity]bool, len(events))
	for i := range events {
		lacks[identify(&events[i])] = true
	}
	for i := range l.Events {
		delete(lacks, identify(&l.Events[i]))
	}
	l.Events = slices.Grow(slices.Clip(l.Events), len(events)+1) // Always a copy.
	for i := range events {
		if lacks[identify(&events[i])] {
			l.Events = append(l.Events, events[i])
		}
	}
	slices.SortStableFunc(l.Events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	l.Events = withoutRepeats(l.Events)
	return l
}

// withoutRepeats drops a lock's event that repeats the last, as when a pass finds what a command has recorded.
func withoutRepeats(events []Event) []Event {
	last := map[[2]string]Event{}
	return slices.DeleteFunc(events, func(e Event) bool {
		if e.Lock == "" {
			return false
		}
		lock := [2]string{e.resource(), e.Lock}
		if before := last[lock]; before.Kind == e.Kind && (e.By == "" || e.By == before.By) {
			return true
		}
		last[lock] = e
		return false
	})
}

// Trimmed returns the log within its bounds of age and size.
func (l Log) Trimmed(now time.Time) Log {
	type moment struct {
		time time.Time
		kind Kind
	}
	atOnce := map[moment]int{}
	for i := range l.Events {
		atOnce[moment{l.Events[i].Time, l.Events[i].Kind}]++
	}
	room := map[bool]int{true: maxInBursts, false: maxOutsideOne}
	var kept []Event
	for _, e := range slices.Backward(l.Events) {
		switch inBurst := atOnce[moment{e.Time, e.Kind}] > burstSize; {
		case now.Sub(e.Time) > MaxAge:
		case room[inBurst] > 0:
			room[inBurst]--
			kept = append(kept, e)
		case e.Time.After(l.DroppedUntil):
			l.DroppedUntil = e.Time
		}
	}
	if now.Sub(l.DroppedUntil) > MaxAge {
		l.DroppedUntil = time.Time{}
	}
	slices.Reverse(kept)
	l.Events = kept
	return l
}
