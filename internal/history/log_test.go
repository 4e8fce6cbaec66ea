package history

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

var start = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

func burst(kind Kind, at time.Time, n int) (events []Event) {
	for i := range n {
		events = append(events, Event{Kind: kind, ID: strconv.Itoa(i)}.At(at))
	}
	return events
}

func TestStormsPushOutOnlyOtherStorms(t *testing.T) {
	ack := Event{Kind: Acknowledged, ID: "a", By: "alice"}.At(start)
	log, now := Log{Events: []Event{ack}}, start
	for i := range 7 {
		now = now.Add(time.Hour)
		if log = log.With(burst(Opened, now, 10_000)).Trimmed(now); log.DroppedUntil.IsZero() != (i < 5) {
			t.Fatalf("after storm %d, events were dropped until %v", i+1, log.DroppedUntil)
		}
	}
	if len(log.Events) != maxInBursts+1 || log.Events[0] != ack || !log.Events[1].Time.After(log.DroppedUntil) {
		t.Errorf("%d events, starting with %v", len(log.Events), log.Events[:2])
	}
	if log = log.Trimmed(now.Add(MaxAge + time.Second)); len(log.Events) > 0 || !log.DroppedUntil.IsZero() {
		t.Errorf("%d events outlasted their age", len(log.Events))
	}
}

func TestATrickleIsBoundedToo(t *testing.T) {
	var log Log
	for i := range maxOutsideOne + 1 {
		log.Events = append(log.Events, burst(Told, start.Add(time.Duration(i)*time.Second), 1)...)
	}
	if log = log.Trimmed(start); len(log.Events) != maxOutsideOne || !log.DroppedUntil.Equal(start) {
		t.Errorf("%d events, dropped until %v", len(log.Events), log.DroppedUntil)
	}
}

func TestStoredEventsAreNotAddedAgain(t *testing.T) {
	now := time.Now()
	events := []Event{Event{Kind: Told, ID: "a", Notifier: "one"}.At(now), Event{Kind: Told, ID: "a", Notifier: "two"}.At(now)}
	data, err := Log{}.With(events).Encode()
	log, decodeErr := Decode(data)
	if err != nil || decodeErr != nil || !slices.Equal(log.With(events).Events, events) {
		t.Errorf("%v, %v, %v", log.With(events), err, decodeErr)
	}
}

func TestLongTextIsCut(t *testing.T) {
	if e := (Event{Detail: "x" + strings.Repeat("é", 1<<20)}).At(start); len(e.Detail) > 2*maxText || !utf8.ValidString(e.Detail) {
		t.Errorf("%d bytes", len(e.Detail))
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]error{
		"": ErrDamaged, "{}": ErrDamaged, `{"version":1,"events":[{"time":`: ErrDamaged, `{"version":2,"events":{}}`: errNewer,
	} {
		if _, err := Decode([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
