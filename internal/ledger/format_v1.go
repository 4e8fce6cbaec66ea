package ledger

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/compare"
)

// formatVersion goes up with any change that an older release would misread.
// Every earlier version must still open. The JSON tags of [contents] are part of the format.
const formatVersion = 1

// Version 1 stores three facts as text. Nothing outside this file may read them from it.
const (
	v1Deferral   = "a Terraform run has the state, so azdrift waits one pass"
	v1SharedNote = "Also managed by "
	v1LockNote   = "Lock: "
)

type documentV1 struct {
	Version  int              `json:"version"`
	Profiles []compare.Values `json:"profiles"`
	contents
}

type recordV1 struct {
	// Profile stands for the values, counting from 1.
	Profile    int            `json:"profile,omitzero"`
	Created    string         `json:"created,omitempty"`
	Expected   compare.Values `json:"expected,omitempty"`
	Overridden compare.Values `json:"overridden,omitempty"`
	Agreed     []string       `json:"agreed,omitempty"`
	Trusted    compare.Values `json:"trusted,omitempty"`
	Serial     uint64         `json:"serial,omitzero"`
	record
}

func encode(c *contents) ([]byte, error) {
	var profiles profiles
	size := len(c.Events) << 9 // An estimate, which spares a large ledger its regrowing.
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		records := c.Sources[name].Records
		for _, key := range slices.Sorted(maps.Keys(records)) {
			profiles.number(records[key].Seen.Values)
			if size += len(key) + 80; records[key].Open != nil {
				size += 2 << 10
			}
		}
	}
	var stored recordV1
	records := json.MarshalToFunc(func(encoder *jsontext.Encoder, r *record) error {
		stored = recordV1{profiles.number(r.Seen.Values), r.Seen.Created, r.Seen.Expected, r.Seen.Overridden, r.Seen.Agreed, r.Seen.Trusted, r.Seen.Serial, *r}
		if r.Ack != nil && r.Ack.deferral {
			stored.Ack = &ack{Reason: v1Deferral, Until: r.Ack.Until, Was: r.Ack.Was}
		}
		return json.MarshalEncode(encoder, &stored)
	})
	data := bytes.NewBuffer(make([]byte, 0, size))
	// The buffer is wrapped, since the encoder would grow one that it recognises.
	err := json.MarshalWrite(struct{ io.Writer }{data}, &documentV1{formatVersion, profiles.all, *c},
		json.WithMarshalers(records), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return data.Bytes(), err
}

func decode(data []byte) (*contents, error) {
	var header struct {
		Version  int            `json:"version"`
		Profiles jsontext.Value `json:"profiles"`
	}
	if err := json.Unmarshal(data, &header); err != nil || header.Version < 1 {
		return nil, ErrDamaged
	}
	if header.Version > formatVersion {
		return nil, fmt.Errorf("%w (format %d; this one reads up to %d), and is left as it is", ErrNewer, header.Version, formatVersion)
	}
	var profiles []compare.Values
	if header.Profiles != nil && json.Unmarshal(header.Profiles, &profiles) != nil {
		return nil, ErrDamaged
	}
	profiles = slices.Insert(profiles, 0, nil)
	records := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, r *record) error {
		var stored recordV1
		if err := json.UnmarshalDecode(decoder, &stored); err != nil || stored.Profile < 0 || stored.Profile >= len(profiles) {
			return ErrDamaged
		}
		*r = stored.record
		r.Seen = compare.Seen{
			Values: profiles[stored.Profile], Created: stored.Created, Expected: stored.Expected,
			Overridden: stored.Overridden, Agreed: stored.Agreed, Trusted: stored.Trusted, Serial: stored.Serial,
		}
		if r.Ack != nil && r.Ack.Reason == v1Deferral {
			r.Ack.Reason, r.Ack.deferral = deferralReason, true
		}
		return nil
	})
	var document documentV1
	if err := json.Unmarshal(data, &document, json.WithUnmarshalers(records)); err != nil || !document.isWhole() {
		return nil, ErrDamaged
	}
	document.reindex()
	return &document.contents, nil
}

// isWhole reports that no null stands where something must be.
func (d *documentV1) isWhole() bool {
	for _, s := range d.Sources {
		if s == nil || s.Records == nil || slices.Contains(slices.Collect(maps.Values(s.Records)), nil) {
			return false
		}
	}
	return d.Sources != nil && !slices.ContainsFunc(d.Notices, func(n Notice) bool { return n.Number == 0 })
}

// MarshalJSONTo writes the protection into the finding's notes.
func (f *finding) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, f.protection.AddTo(f.Finding, v1LockNote))
}

// UnmarshalJSONFrom takes the protection, and whether the resource is shared, from the finding's notes.
func (f *finding) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if err := json.UnmarshalDecode(decoder, &f.Finding); err != nil {
		return err
	}
	notes := f.Notes
	// The [[ignore]] rules in force decide what is silenced, not those of an earlier pass.
	f.Notes, f.protection, f.Lock, f.Silenced = []string{}, Protection{Status: f.Lock}, compare.LockUnknown, nil
	for i, note := range notes {
		switch text, onLock := strings.CutPrefix(note, v1LockNote); {
		case !onLock:
			f.Notes, f.Shared = append(f.Notes, note), f.Shared || strings.HasPrefix(note, v1SharedNote)
		case i == 0:
			f.protection.Headline = text
		default:
			f.protection.Notes = append(f.protection.Notes, text)
		}
	}
	return nil
}
