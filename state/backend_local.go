package state

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/prior"
)

const (
	localStateName = "terraform.tfstate"
	workspacesDir  = localStateName + ".d"
	lockInfoSuffix = ".lock.info"
	maxLockInfo    = 64 << 10

	// Terraform truncates a state and writes it again in place. A file that
	// changed within settleTime is read again, after a pause that doubles.
	settleTime = 5 * time.Second
	firstPause = 20 * time.Millisecond
	rereads    = 6

	// coarsestTick is above the step of any file system's timestamps.
	coarsestTick = 2500 * time.Millisecond
)

func listLocal(ctx context.Context, address string) ([]Entry, error) {
	base, pattern := splitGlob(address)
	if pattern == "" && filepath.Base(address) == workspacesDir {
		base, pattern = address, "*/"+localStateName
	}
	if pattern != "" {
		return listGlob(ctx, base, pattern)
	}
	status, err := file(address).stat(ctx)
	if err != nil {
		return nil, err
	}
	return []Entry{{Where: locator.Redact(address), Workspace: localWorkspace(address), Status: status, object: file(address)}}, nil
}

func localWorkspace(path string) string {
	if dir := filepath.Dir(path); filepath.Base(filepath.Dir(dir)) == workspacesDir {
		return filepath.Base(dir)
	}
	return ""
}

// file is the path of a state.
type file string

func (f file) stat(context.Context) (Status, error) {
	status, _, err := f.inspect()
	return status, err
}

func (f file) inspect() (status Status, modified time.Time, err error) {
	info, err := os.Stat(string(f))
	if err != nil {
		return status, modified, unreadable(err)
	}
	if !info.Mode().IsRegular() { // A pipe can be read only once.
		return status, modified, nil
	}
	inode, changed := lastChange(string(f), info)
	status.Version = fmt.Sprintf("%d-%d-%d-%d", info.Size(), info.ModTime().UnixNano(), inode, changed.UnixNano())
	status.Fresh = time.Since(changed) < coarsestTick
	dir, name := filepath.Split(string(f))
	lockPath := dir + "." + name + lockInfoSuffix
	if lock, err := os.Stat(lockPath); err == nil && lock.Mode().IsRegular() {
		status.Held, status.HeldSince = true, lock.ModTime()
		if created := lockTime(readHead(lockPath)); !created.IsZero() {
			status.HeldSince = created
		}
	}
	return status, info.ModTime(), nil
}

func readHead(path string) []byte {
	opened, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer opened.Close()
	head, _ := io.ReadAll(io.LimitReader(opened, maxLockInfo))
	return head
}

var errKeepsChanging = &Error{message: "it changed each time it was read", hint: rewriteHint}

func (f file) read(ctx context.Context, _ string, keep prior.Keep) (*State, Status, error) {
	for attempt := 0; ; attempt++ {
		before, _, err := f.inspect()
		if err != nil {
			return nil, before, err
		}
		read, readErr := readFile(string(f), keep)
		if before.Version == "" {
			return read, before, readErr
		}
		after, modified, err := f.inspect()
		switch {
		case err != nil:
			return nil, before, err
		case after.Version != before.Version:
			readErr = errKeepsChanging
		case !errors.Is(readErr, io.ErrUnexpectedEOF) || time.Since(modified) > settleTime:
			after.Fresh = before.Fresh
			return read, after, readErr
		}
		if attempt == rereads {
			return nil, after, readErr
		}
		if err := pause(ctx, firstPause<<attempt); err != nil {
			return nil, after, err
		}
	}
}
