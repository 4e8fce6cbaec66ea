// Package checkout keeps the files of git commits and module archives in a cache
// directory that several processes can share. It needs no git program.
//
// What it fetches is not trusted: nothing is written outside the cache, and no
// link in a tree leads out of it. Errors hold no token and no URL's secrets.
package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/azdrift/azdrift/internal/parallel"
)

// The limits that docs/limits.md states.
const (
	maxDownloadBytes = 512 << 20
	maxTreeBytes     = 1 << 30
	maxTreeEntries   = 200_000
	maxTreeDepth     = 100
	maxCacheBytes    = 4 << 30
	maxIdle          = 7 * 24 * time.Hour
	fetchTimeout     = 5 * time.Minute
)

// The cache's layout. The directory may be shared with other files, so all that
// is ever removed lies under entriesName.
const (
	entriesName  = "checkouts-v1"
	lockName     = "checkouts.lock"
	filesName    = "files"
	manifestName = "manifest.json"
)

// Tree is a directory in the cache. It stays as it is until [Cache.Close].
type Tree struct {
	Dir string
	// Label is what the tree was kept with: for [Cache.Git], the commit.
	Label string
}

// manifest is written beside a tree. Its time of change is that of the last use.
type manifest struct {
	Label string `json:"label"`
	Size  size   `json:"size"`
}

// Cache is one pass's use of the cache directory: each ref is looked up once,
// and so is each failure. It is safe for concurrent use.
type Cache struct {
	dir   string
	web   *http.Client
	limit size
	trees parallel.OnceMap[string, Tree]

	mutex sync.Mutex
	lock  *flock.Flock
}

// Open touches nothing until a tree is asked for. web may be nil.
func Open(dir string, web *http.Client) *Cache {
	return &Cache{dir: dir, web: guarded(web), limit: size{maxTreeEntries, maxTreeBytes}}
}

// Close prunes the cache, unless another pass is using it.
func (c *Cache) Close() {
	if c.lock == nil {
		return
	}
	_ = c.lock.Unlock() // The lock ends with the process anyway.
	if alone, _ := c.lock.TryLock(); alone {
		prune(filepath.Join(c.dir, entriesName), maxCacheBytes)
		_ = c.lock.Unlock()
	}
}

// enter takes the shared lock that keeps other processes from pruning.
func (c *Cache) enter(ctx context.Context) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lock != nil {
		return nil
	}
	if c.dir == "" {
		return errors.New("there is no cache directory; set cache_dir or $CACHE_DIRECTORY")
	}
	lock := flock.New(filepath.Join(c.dir, lockName))
	err := os.MkdirAll(filepath.Join(c.dir, entriesName), 0o700)
	if err == nil {
		_, err = lock.TryRLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("the cache cannot be used (set cache_dir or $CACHE_DIRECTORY): %w", err)
	}
	c.lock = lock
	return nil
}

// Fill writes a tree's files, and returns its label.
type Fill func(context.Context, *Writer) (label string, err error)

// Keep returns one version of a named tree, and calls fill only if the cache
// lacks it. A name's other versions are pruned.
func (c *Cache) Keep(ctx context.Context, name, version string, fill Fill) (Tree, error) {
	entry := filepath.Join(c.dir, entriesName, digest(name)+"-"+digest(version))
	return c.trees.Do(entry, func() (Tree, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		if err := c.enter(ctx); err != nil {
			return Tree{}, err
		}
		if tree, err := use(entry); err == nil {
			return tree, nil
		}
		return c.build(ctx, entry, fill)
	})
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// use measures the tree again, since one that lost files to a crash or a
// cleaner would read as resources removed.
func use(entry string) (Tree, error) {
	kept, err := readManifest(entry)
	if err != nil {
		return Tree{}, err
	}
	tree := Tree{Dir: filepath.Join(entry, filesName), Label: kept.Label}
	if found, err := measure(tree.Dir); err != nil || found != kept.Size {
		return Tree{}, errors.New("a checkout in the cache is damaged")
	}
	return tree, os.Chtimes(filepath.Join(entry, manifestName), time.Time{}, time.Now())
}

func readManifest(entry string) (kept manifest, err error) {
	text, err := os.ReadFile(filepath.Join(entry, manifestName))
	if err == nil {
		err = json.Unmarshal(text, &kept)
	}
	return kept, err
}

// build fills a directory aside and renames it, so nobody sees half a tree.
func (c *Cache) build(ctx context.Context, entry string, fill Fill) (Tree, error) {
	scratch, err := os.MkdirTemp(filepath.Dir(entry), "partial")
	if err != nil {
		return Tree{}, err
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, "entry")
	kept, err := c.write(ctx, filepath.Join(draft, filesName), scratch, fill)
	if err != nil {
		return Tree{}, err
	}
	text, _ := json.Marshal(kept) // It has only text and numbers.
	if err := os.WriteFile(filepath.Join(draft, manifestName), text, 0o600); err != nil {
		return Tree{}, err
	}
	if os.Rename(draft, entry) != nil {
		// Another process was quicker, or what is there is damaged.
		if tree, err := use(entry); err == nil {
			return tree, nil
		}
		if err := errors.Join(os.Rename(entry, filepath.Join(scratch, "damaged")), os.Rename(draft, entry)); err != nil {
			return Tree{}, errors.New("a damaged checkout in the cache could not be replaced")
		}
	}
	return use(entry)
}

// size is how much a tree holds. Only regular files count towards Bytes.
type size struct {
	Entries int   `json:"entries"`
	Bytes   int64 `json:"bytes"`
}

func measure(dir string) (total size, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		total.Entries++
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total.Bytes += info.Size()
		}
		return err
	})
	return total, err
}
