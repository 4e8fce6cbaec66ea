package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// Kind says who asked for a lock, and so what releases it.
type Kind string

const (
	kindAutomatic  Kind = "auto"
	kindManual     Kind = "manual"
	kindConversion Kind = "convert"
)

// Mark is what azdrift writes in a lock's notes. docs/locks.md has the format.
type Mark struct {
	Kind Kind
	// Owner, Source and Address are clipped once written.
	Owner, Source, Address string
	Since                  time.Time
	// Target is the SKU that a conversion ends at.
	Target string
	// Wanted is what Terraform wanted of each attribute that forces a replace.
	Wanted compare.Values
	// Unlisted means that Wanted does not describe all of the danger.
	Unlisted bool
	// Contents has a [contentDigest] for each object inside the resource that it is there
	// for, or is [allContents]. Wanted and Unlisted are only about the resource itself.
	Contents string
	// Read means that it took a read of Azure to see the danger, which a later pass may have to do without.
	Read bool
}

// forItself reports whether the lock is there for the resource that it is on.
func (m Mark) forItself() bool { return m.Contents == "" || m.Unlisted || len(m.Wanted) > 0 }

// contentDigest is short, since a collision only keeps a lock for longer.
func contentDigest(id string) string { return digest(compare.Key(id))[:4] }

func (m Mark) contentDigests() []string {
	if m.Contents == "" || m.Contents == allContents {
		return nil
	}
	return strings.Split(m.Contents, ".")
}

func (m Mark) isFor(digest string) bool {
	return m.Contents == allContents || strings.Contains(m.Contents, digest)
}

func (m Mark) withContent(digest string) Mark {
	switch digests := append(m.contentDigests(), digest); {
	case m.isFor(digest):
	case len(digests) > maxContents:
		m.Contents = allContents
	default:
		m.Contents = strings.Join(digests, ".")
	}
	return m
}

const (
	markPrefix  = " [azdrift/"
	markVersion = "1"
	namePrefix  = "azdrift-"

	maxNotes  = 512
	maxOwner  = 40
	maxSource = 64
	maxTarget = 24
	// wantedRoom is what the longest reason, owner, source and target leave.
	wantedRoom = 80
	digestSize = 8

	// contentsKey has the form of a wanted value, so that an older azdrift can read the
	// notes, and finds no evidence to remove the lock.
	contentsKey = "want.contents"
	readKey     = "want.read"
	allContents = "all"
	maxContents = 8
)

var reasons = map[Kind]string{
	kindAutomatic:  "Set by azdrift: terraform apply would destroy this resource. It goes once that danger is over.",
	kindManual:     "Set by hand with azdrift lock. It stays until someone removes it.",
	kindConversion: "Set by azdrift for a redundancy change. It goes once Azure and Terraform have the new SKU.",
}

const howToRemove = " To remove it: azdrift unlock RESOURCE_ID, or delete it here."

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digestSize]
}

// escape keeps to ASCII that nothing on the way has reason to rewrite, and leaves
// an address readable.
func escape(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || strings.IndexByte(`%<>&\`, b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// clip shortens a text to fit once escaped. A digest keeps two that begin alike apart.
func clip(text string, room int) string {
	if len(escape(text)) <= room {
		return text
	}
	kept := ""
	for _, r := range text {
		if len(escape(kept+string(r))) > room-1-digestSize {
			break
		}
		kept += string(r)
	}
	return kept + "~" + digest(text)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func slug(text string, room int) string {
	text = strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return text[:min(len(text), room)]
}

// lockName is at most 83 characters. Each source has an automatic lock of its
// own, so that none releases what another needs.
func (m Mark) lockName(attempt int) string {
	owner, source := clip(m.Owner, maxOwner), ""
	if m.Kind == kindAutomatic {
		source = clip(m.Source, maxSource)
	}
	words := []string{slug(owner, 24), string(m.Kind), slug(source, 34), digest(owner, source)}
	if attempt > 0 {
		words = append(words, fmt.Sprint(attempt+1))
	}
	return namePrefix + plaintext.Join("-", words...)
}

// fitted drops the wanted values for which there is no room, and says so.
func (m Mark) fitted() Mark {
	kept, room := compare.Values{}, wantedRoom
	// No lock has both contents and a target.
	room -= max(0, len(field(contentsKey, m.Contents))-len(field("to", ""))-maxTarget)
	if m.Read {
		room -= len(field(readKey, "1"))
	}
	for _, attribute := range slices.Sorted(maps.Keys(m.Wanted)) {
		size := len(field("want."+attribute, m.Wanted[attribute]))
		if size > room {
			m.Unlisted = true
			continue
		}
		kept[attribute], room = m.Wanted[attribute], room-size
	}
	m.Wanted = kept
	return m
}

func field(key, value string) string { return " " + key + "=" + escape(value) }

func (m Mark) notes(id, name string) string {
	m = m.fitted()
	text := reasons[m.Kind] + howToRemove + markPrefix + markVersion + field("kind", string(m.Kind)) +
		field("owner", clip(m.Owner, maxOwner)) + field("source", clip(m.Source, maxSource)) +
		field("since", m.Since.UTC().Format(time.RFC3339))
	if m.Target != "" {
		text += field("to", clip(m.Target, maxTarget))
	}
	for _, attribute := range slices.Sorted(maps.Keys(m.Wanted)) {
		text += field("want."+attribute, m.Wanted[attribute])
	}
	if m.Contents != "" {
		text += field(contentsKey, m.Contents)
	}
	if m.Read {
		text += field(readKey, "1")
	}
	if m.Unlisted {
		text += field("unlisted", "1")
	}
	// The address is only for people, so it gets what is left.
	if room := maxNotes - len(seal(id, name, text+field("address", ""))); m.Address != "" && room > 2*digestSize {
		text += field("address", clip(m.Address, room))
	}
	return seal(id, name, text)
}

// seal ends the notes with a checksum, which shows an edit or a copy. It takes
// the resource's name and not its id, which a move between groups changes.
func seal(id, name, text string) string {
	return text + " sum=" + digest(path.Base(compare.Key(id)), strings.ToLower(name), text) + "]"
}

// parseMark returns nil for anything but intact notes of this version.
func parseMark(id, name, notes string) *Mark {
	end := strings.LastIndex(notes, " sum=")
	if end < 0 || seal(id, name, notes[:end]) != notes {
		return nil
	}
	_, fields, found := strings.Cut(notes[:end], markPrefix+markVersion+" ")
	if !found {
		return nil
	}
	m := &Mark{Wanted: compare.Values{}}
	for field := range strings.FieldsSeq(fields) {
		key, escaped, _ := strings.Cut(field, "=")
		value, err := url.PathUnescape(escaped)
		if err != nil || !m.set(key, value) {
			return nil
		}
	}
	if reasons[m.Kind] == "" || m.Since.IsZero() {
		return nil
	}
	return m
}

// set reports whether it understood the field.
func (m *Mark) set(key, value string) bool {
	var err error
	texts := map[string]*string{"kind": (*string)(&m.Kind), "owner": &m.Owner, "source": &m.Source, "address": &m.Address, "to": &m.Target}
	switch attribute, wanted := strings.CutPrefix(key, "want."); {
	case key == contentsKey:
		m.Contents = value
	case key == readKey:
		m.Read = true
	case wanted:
		m.Wanted[attribute] = value
	case texts[key] != nil:
		*texts[key] = value
	case key == "since":
		m.Since, err = time.Parse(time.RFC3339, value)
	case key == "unlisted":
		m.Unlisted = true
	default:
		return false
	}
	return err == nil
}

func (m Mark) isFrom(source string) bool { return m.Source == clip(source, maxSource) }

// mayBeUnder reports whether the mark's source, which may be clipped, can be a state of parent.
func (m Mark) mayBeUnder(parent string) bool {
	if wildcard.MayBeUnder(m.Source, parent) {
		return true
	}
	cut := strings.LastIndex(m.Source, "~")
	return cut >= 0 && len(m.Source)-cut == 1+digestSize && strings.HasPrefix(parent+"/", m.Source[:cut])
}
