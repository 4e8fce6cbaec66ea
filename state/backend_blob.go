package state

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/prior"
)

// Container is what the blob backend needs of a container in Azure Blob
// Storage. Package azure's Container is one. Errors must hold no secret.
type Container interface {
	// List calls each for every blob whose name starts with prefix, until it fails.
	List(ctx context.Context, prefix string, each func(Blob) error) error
	Stat(ctx context.Context, name string) (Blob, error)
	// Open streams one version of a blob.
	Open(ctx context.Context, name string) (io.ReadCloser, Blob, error)
}

// Blob describes a blob. The keys of its metadata are in lower case. It is an
// alias, so that a [Container] can be written without importing this package.
type Blob = struct {
	Name, ETag string
	Size       int64
	Leased     bool
	Metadata   map[string]string
}

const (
	// blobScheme stands for every URL that is recognised as a blob's.
	blobScheme = "azblob+https"
	// workspaceMark is what Terraform puts between a key and a workspace's name.
	workspaceMark = "env:"
)

func init() { register(listBlobs, blobScheme) }

func listBlobs(ctx context.Context, u *url.URL, options Options) ([]Entry, error) {
	address, err := locator.ParseBlob(u.String())
	if err != nil {
		return nil, err
	}
	if options.OpenContainer == nil {
		return nil, errors.New("there is no client for Blob Storage")
	}
	container, err := options.OpenContainer(address.SignedContainer())
	if err != nil {
		return nil, err
	}
	entryOf := func(blob Blob) Entry {
		_, workspace := splitWorkspace(blob.Name)
		return Entry{Where: address.Container + "/" + blob.Name, Workspace: workspace, Status: blobStatus(blob), object: blobObject{container, blob.Name}}
	}
	pattern := address.Path
	if pattern == "" || strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if !strings.Contains(pattern, "*") {
		blob, err := container.Stat(ctx, pattern)
		if err != nil {
			return nil, err
		}
		return []Entry{entryOf(blob)}, nil
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, errBadPattern
	}
	prefix := pattern[:strings.IndexAny(pattern, globCharacters+`\`)]
	dir := prefix[:strings.LastIndex(prefix, "/")+1]
	var entries []Entry
	err = container.List(ctx, prefix, func(blob Blob) error {
		key, _ := splitWorkspace(blob.Name)
		matches := doublestar.MatchUnvalidated(pattern, key) || doublestar.MatchUnvalidated(pattern, blob.Name)
		if !matches || isFolder(blob) || len(blob.Name) <= len(dir) {
			return nil
		}
		entry := entryOf(blob)
		entry.Name = blob.Name[len(dir):]
		if entry.Skip = skipByName(blob.Name); entry.Skip == "" && blob.Size == 0 {
			entry.Skip = skipEmpty
		}
		if entries = append(entries, entry); len(entries) > MaxEntries {
			return errTooMany
		}
		return nil
	})
	return entries, err
}

// isFolder knows the directories of an account with a hierarchical namespace.
func isFolder(blob Blob) bool { return blob.Size == 0 && blob.Metadata["hdi_isfolder"] == "true" }

func splitWorkspace(name string) (key, workspace string) {
	if i := strings.LastIndex(name, workspaceMark); i > 0 {
		if workspace = name[i+len(workspaceMark):]; workspace != "" && !strings.Contains(workspace, "/") {
			return name[:i], workspace
		}
	}
	return name, ""
}

func blobStatus(blob Blob) Status {
	status := Status{Version: blob.ETag, Held: blob.Leased}
	// A lease that was broken leaves the description behind.
	if info, err := base64.StdEncoding.DecodeString(blob.Metadata["terraformlockid"]); err == nil && blob.Leased {
		status.HeldSince = lockTime(info)
	}
	return status
}

type blobObject struct {
	container Container
	name      string
}

func (b blobObject) stat(ctx context.Context) (Status, error) {
	blob, err := b.container.Stat(ctx, b.name)
	return blobStatus(blob), err
}

func (b blobObject) read(ctx context.Context, _ string, keep prior.Keep) (*State, Status, error) {
	body, blob, err := b.container.Open(ctx, b.name)
	if err != nil {
		return nil, Status{}, err
	}
	defer body.Close()
	read, err := readSized(body, blob.Size, keep)
	return read, blobStatus(blob), err
}
