package state

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/prior"
)

// Entry is one thing that a [Location] matched. It can be read and asked about,
// but neither written nor locked.
type Entry struct {
	// Name is the entry's path below the fixed part of a glob, container or
	// organisation, with forward slashes. It does not depend on what else matched.
	// It is empty if the location names one state.
	Name string
	// Where is its path or URL, without credentials.
	Where string
	// Workspace is its Terraform workspace, if its place tells.
	Workspace string
	// Skip says why it is not worth reading: a backup, say. Only an entry with
	// a Name is ever skipped.
	Skip string
	// Status is as of the listing.
	Status

	object  object
	timeout time.Duration
}

// Status is what a backend says about a state, short of its content.
type Status struct {
	// Version changes whenever the state does. Empty means that there is no telling.
	Version string
	// Fresh means that the state was written so lately that one more write might
	// leave Version as it is. Such a Version must not be passed to [Entry.Read].
	Fresh bool
	// Held means that Terraform's lock is on it: a run is in progress, or crashed.
	Held bool
	// HeldSince is zero if the backend does not say.
	HeldSince time.Time
}

// object is a backend's handle on one state.
type object interface {
	// read may return no state if its version is known, which is then not empty.
	read(ctx context.Context, known string, keep prior.Keep) (*State, Status, error)
	stat(ctx context.Context) (Status, error)
}

// Skipped is the error of reading an entry that a glob matched, but that is no
// state to watch.
type Skipped struct{ Reason string }

// Error returns the reason.
func (s *Skipped) Error() string { return "skipped: " + s.Reason }

// Read returns the state, and its status when it was read. If known is the
// Version of an earlier read and is still current, it downloads nothing and
// returns a nil state.
func (e *Entry) Read(ctx context.Context, known string) (*State, Status, error) {
	return e.ReadKeeping(ctx, known, nil)
}

// ReadKeeping is [Entry.Read] for azdrift's own evaluator. It also keeps what a
// configuration refers to, which may be a secret.
func (e *Entry) ReadKeeping(ctx context.Context, known string, keep prior.Keep) (*State, Status, error) {
	if e.Skip != "" {
		return nil, e.Status, located(e.Where, &Skipped{e.Skip})
	}
	if known != "" && known == e.Version {
		return nil, e.Status, nil
	}
	ctx, cancel := e.bound(ctx)
	defer cancel()
	read, status, err := e.object.read(ctx, known, keep)
	if reason := e.skipReason(err); reason != "" {
		err = &Skipped{reason}
	}
	return read, status, located(e.Where, err)
}

// Stat asks the backend for the status now. One that can't say without a read
// returns the zero Status.
func (e *Entry) Stat(ctx context.Context) (Status, error) {
	ctx, cancel := e.bound(ctx)
	defer cancel()
	status, err := e.object.stat(ctx)
	return status, located(e.Where, err)
}

func (e *Entry) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, e.timeout)
}

const (
	skipEmpty  = "empty: Terraform has stored no state in it"
	skipBackup = "a backup"
)

// skipReason says why a failed read is no loss. A state can have any name, so content
// decides; but what is named like a state and isn't one stays an error.
func (e *Entry) skipReason(err error) string {
	known, ok := errors.AsType[*Error](err)
	if !ok || e.Name == "" {
		return ""
	}
	switch known {
	case errEmpty:
		return skipEmpty
	case errPointer:
		return known.message
	case errNotJSON, errNotState, errPlan, errBinaryPlan, errEventStream:
		if e.Workspace == "" && !strings.Contains(strings.ToLower(path.Base(e.Name)), "state") {
			return known.message
		}
	}
	return ""
}

var backupName = regexp.MustCompile(`(?i)(\.(backup|bak|old|orig)|~)$|\.tfstate[._-](backup|bak)|(^|/)errored\.tfstate$`)

// skipByName knows what Terraform, editors and people leave beside states.
func skipByName(name string) string {
	switch {
	case backupName.MatchString(name):
		return skipBackup
	case strings.HasSuffix(name, lockInfoSuffix) || strings.HasSuffix(name, ".tflock"):
		return "a lock file"
	case strings.Contains("/"+name, "/.terraform/"):
		return "a working file of `terraform init`"
	}
	return ""
}

// lockTime returns when a lock was taken, from Terraform's description of it.
// The rest names people and machines, and is left alone.
func lockTime(info []byte) time.Time {
	var lock struct{ Created time.Time }
	_ = json.Unmarshal(info, &lock) // A lock without a time still holds.
	return lock.Created
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}

func interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Error{message: "time ran out before it was read", cause: ctx.Err()}
	}
	return &Error{message: "stopped before it was read", cause: ctx.Err()}
}
