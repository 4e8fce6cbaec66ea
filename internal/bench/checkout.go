//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// checkout measures how soon a repository past the limits is refused.
func (b *bench) checkout(ctx context.Context) error {
	for _, shape := range []struct {
		work, refusal string
		repository    repository
	}{
		{"Refusing a checkout of 201,000 files", "limit of 200000 files", repository{dirs: 201, filesEach: 1000, fileSize: 100}},
		{"Refusing a checkout of 1,100 MiB", "limit of 1024 MiB", repository{dirs: 11, filesEach: 100, fileSize: 1 << 20}},
	} {
		err := b.onSite(ctx, fleet{}, func(s *site) error {
			s.sources = fmt.Sprintf("[[source]]\nrepo = %q\ntf_dir = \".\"\n\n", "file://"+s.path("infra.git"))
			if err := errors.Join(shape.repository.write(s.path("infra.git")), s.configure("")); err != nil {
				return err
			}
			c, err := median(3, func() (cost, error) { return measureRefusal(s.command(ctx, s.azdrift, "scan"), shape.refusal) })
			if err == nil {
				row(shape.work, fmt.Sprintf("%.2f s (%.2f s of CPU)", c.wall.Seconds(), c.cpu.Seconds()), judged("under a second of CPU", c.cpu.Seconds() < 1, ""))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// measureRefusal also checks the reason, since a failure for another may be quicker.
func measureRefusal(command *exec.Cmd, reason string) (cost, error) {
	start := time.Now()
	said, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited || !strings.Contains(string(said), reason) {
		return cost{}, errors.Join(fmt.Errorf("%s was not refused for the %s:\n%s", command, reason, said), err)
	}
	return cost{wall: time.Since(start), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}, nil
}

// repository has one commit. Its files are all alike, so it takes no time to make.
type repository struct{ dirs, filesEach, fileSize int }

func (r repository) write(dir string) error {
	repo, err := git.PlainInit(dir, true)
	if err != nil {
		return err
	}
	store := func(encode func(plumbing.EncodedObject) error) plumbing.Hash {
		encoded := repo.Storer.NewEncodedObject()
		errEncode := encode(encoded)
		hash, errStore := repo.Storer.SetEncodedObject(encoded)
		err = errors.Join(err, errEncode, errStore)
		return hash
	}
	treeOf := func(count int, mode filemode.FileMode, hash plumbing.Hash) plumbing.Hash {
		var tree object.Tree
		for i := range count {
			tree.Entries = append(tree.Entries, object.TreeEntry{Name: fmt.Sprintf("%06d", i), Mode: mode, Hash: hash})
		}
		return store(tree.Encode)
	}
	blob := store(func(o plumbing.EncodedObject) error {
		o.SetType(plumbing.BlobObject)
		content, err := o.Writer()
		if err == nil {
			_, err = content.Write(make([]byte, r.fileSize))
		}
		return err
	})
	commit := object.Commit{TreeHash: treeOf(r.dirs, filemode.Dir, treeOf(r.filesEach, filemode.Regular, blob))}
	head := plumbing.NewHashReference(plumbing.Master, store(commit.Encode))
	return errors.Join(err, repo.Storer.SetReference(head))
}
