package checkout

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/azdrift/azdrift/internal/secret"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// Remote is a commit of a repository.
type Remote struct {
	// URL is https, http on loopback, or file. A password in it is used, and never shown.
	URL *url.URL
	// Ref is a branch, a tag or a commit. Empty is the default branch.
	Ref string
	// Token goes to the URL's host only.
	Token secret.Value
}

// String returns the URL without its secrets.
func (r Remote) String() string {
	return (&url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: r.URL.Path}).String()
}

// origin is a repository, here or elsewhere.
type origin interface {
	// lookUp returns the object of a full ref name, or the zero hash.
	lookUp(name plumbing.ReferenceName) plumbing.Hash
	// objects returns a store that has the object, or the whole history if the
	// hash is zero. It may write in the directory scratch.
	objects(ctx context.Context, want plumbing.Hash, scratch string) (*filesystem.Storage, error)
}

// Git returns the files of the commit that the ref names now, labelled with that
// commit. A ref that is a whole commit id needs no network once it is cached.
func (c *Cache) Git(ctx context.Context, r Remote) (Tree, error) {
	name := r.String() + "\n" + r.Ref
	tree, err := c.trees.Do(name+"\n"+digest(r.Token.Reveal()+r.URL.User.String()), func() (Tree, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		if plumbing.IsHash(r.Ref) {
			return c.Keep(ctx, name, r.Ref, func(ctx context.Context, w *Writer) (string, error) { return w.git(ctx, r) })
		}
		from, want, err := resolve(ctx, c.web, r)
		if err != nil {
			return Tree{}, err
		}
		return c.Keep(ctx, name, want.String(), func(ctx context.Context, w *Writer) (string, error) {
			return w.commit(ctx, from, want, r.Ref)
		})
	})
	return tree, r.failure(err)
}

// Git writes the files of a commit.
func (w *Writer) Git(ctx context.Context, r Remote) error {
	_, err := w.git(ctx, r)
	return r.failure(err)
}

func (w *Writer) git(ctx context.Context, r Remote) (commit string, err error) {
	from, want, err := resolve(ctx, w.web, r)
	if err != nil {
		return "", err
	}
	return w.commit(ctx, from, want, r.Ref)
}

// named returns the object that a ref names, or the zero hash for what may be an
// abbreviated commit. A branch wins, so that a tag cannot stand in for it.
func named(from origin, ref string) (plumbing.Hash, error) {
	names := []string{"refs/heads/" + ref, "refs/tags/" + ref}
	switch {
	case plumbing.IsHash(ref):
		return plumbing.NewHash(ref), nil
	case ref == "" || ref == "HEAD":
		names = []string{"HEAD"}
	case strings.HasPrefix(ref, "refs/"):
		names = []string{ref}
	}
	for _, name := range names {
		if !plumbing.ReferenceName(name).IsSafe() {
			break
		}
		if hash := from.lookUp(plumbing.ReferenceName(name)); !hash.IsZero() {
			return hash, nil
		}
	}
	switch {
	case ref == "":
		return plumbing.ZeroHash, errors.New("it has no default branch; name a ref")
	case !commitID.MatchString(ref):
		return plumbing.ZeroHash, errNoSuchRef
	}
	return plumbing.ZeroHash, nil
}

var errNoSuchRef = errors.New("it has no branch, tag or commit of the name in ref")

func (w *Writer) commit(ctx context.Context, from origin, want plumbing.Hash, ref string) (id string, err error) {
	store, err := from.objects(ctx, want, w.scratch)
	if err != nil {
		return "", err
	}
	defer store.Close()
	if want.IsZero() {
		if want, err = expand(store, ref); err != nil {
			return "", err
		}
	}
	found, err := object.GetObject(store, want)
	for tag, isTag := found.(*object.Tag); isTag && err == nil; tag, isTag = found.(*object.Tag) {
		found, err = tag.Object()
	}
	commit, isCommit := found.(*object.Commit)
	if err != nil || !isCommit {
		return "", errNoSuchRef
	}
	return commit.Hash.String(), w.tree(ctx, store, commit.TreeHash)
}

// expand finds the one commit whose id starts with prefix.
func expand(store *filesystem.Storage, prefix string) (plumbing.Hash, error) {
	lowest := plumbing.NewHash(prefix + strings.Repeat("0", 40-len(prefix)))
	candidates, err := store.HashesWithPrefix(lowest[:len(prefix)/2])
	if err != nil {
		return plumbing.ZeroHash, err
	}
	var found plumbing.Hash
	for _, hash := range candidates {
		if _, err := object.GetCommit(store, hash); err != nil || !strings.HasPrefix(hash.String(), prefix) || hash == found {
			continue
		}
		if !found.IsZero() {
			return plumbing.ZeroHash, errors.New("several commits start with the id in ref")
		}
		found = hash
	}
	return found, nil
}

func (w *Writer) tree(ctx context.Context, store *filesystem.Storage, hash plumbing.Hash) error {
	// The names come first: each size takes a read of an object.
	var counted size
	if err := walkTree(ctx, store, hash, "", func(name string, _ object.TreeEntry) error { return w.check(member{name: name}, &counted) }); err != nil {
		return err
	}
	return w.extract(ctx, func(visit visitor) error {
		return walkTree(ctx, store, hash, "", func(name string, entry object.TreeEntry) error {
			m, err := memberOf(store, name, entry)
			if err != nil {
				return err
			}
			return visit(m)
		})
	})
}

// walkTree leaves it to visit to refuse a tree that is nested too deep.
func walkTree(ctx context.Context, store *filesystem.Storage, hash plumbing.Hash, dir string, visit func(string, object.TreeEntry) error) error {
	tree, err := object.GetTree(store, hash)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	for _, entry := range tree.Entries {
		// Not path.Join, which would tidy a ".." away before it is refused.
		name := dir + entry.Name
		if err = visit(name, entry); err == nil && entry.Mode == filemode.Dir {
			err = walkTree(ctx, store, entry.Hash, name+"/", visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func memberOf(store *filesystem.Storage, name string, entry object.TreeEntry) (member, error) {
	switch entry.Mode {
	case filemode.Submodule:
		return link(name, path.Base(name)), nil // Unreadable, not empty.
	case filemode.Dir:
		return member{name: name, mode: fs.ModeDir}, nil
	}
	mode, errMode := entry.Mode.ToOSFileMode()
	length, errSize := store.EncodedObjectSize(entry.Hash)
	return member{name, mode, length, func() (io.ReadCloser, error) {
		blob, err := object.GetBlob(store, entry.Hash)
		if err != nil {
			return nil, err
		}
		return blob.Reader()
	}}, cmp.Or(errMode, errSize)
}
