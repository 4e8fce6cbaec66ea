package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/internal/environ"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/notify"
)

// scanner wires up a look at the sources that the flags select, which changes nothing.
// With a settings file it reads the ledger. One that can't be read is no obstacle, and
// is among the problems returned.
func (a *app) scanner(ctx context.Context, file *settings.Settings, flags sources.Flags) (*pass.Scanner, []report.Error, error) {
	s, err := flags.Apply(file)
	if err != nil {
		return nil, nil, err
	}
	client, err := a.connect(s)
	if err != nil {
		return nil, nil, err
	}
	scanner := &pass.Scanner{Settings: s, Only: flags.Only, Azure: client, Stdin: a.Stdin, Environ: a.Environ, Logger: a.logger()}
	memory, err := a.ledger(s)
	if err != nil || s.Path == "" {
		return scanner, nil, nil //nolint:nilerr // With no place for a ledger, there is none to read.
	}
	scanner.Ledger = memory
	if err := memory.Load(ctx); err != nil && !errors.Is(err, ledger.ErrMissing) {
		return scanner, []report.Error{{Message: err.Error(), Hint: "a replace that only the ledger remembers is not reported"}}, nil
	}
	return scanner, nil, nil
}

// connect prepares the Azure client, without calling Azure.
func (a *app) connect(s *settings.Settings) (*azure.Client, error) {
	return azure.New(a.azureOptions(s, nil))
}

// queue prepares the queue of [events], without calling Azure.
func (a *app) queue(s *settings.Settings, client *azure.Client) (*azure.Queue, error) {
	url, err := s.QueueURL(a.getenv)
	if err != nil {
		return nil, err
	}
	return client.Queue(url.Reveal())
}

func (a *app) azureOptions(s *settings.Settings, onRequest func(method string, status int)) azure.Options {
	return azure.Options{
		Cloud: s.Azure.Cloud, Credential: s.Azure.Credential, ResourceManager: s.Azure.ResourceManager,
		Authority: s.Azure.Authority, Timeout: time.Duration(s.Azure.Timeout),
		Getenv: a.getenv, HTTPClient: a.HTTPClient, Logger: a.logger(), OnRequest: onRequest,
	}
}

func (a *app) getenv(name string) string { return environ.Get(a.Environ, name) }

func (a *app) logger() *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(a.logLevel.value)) // The flag takes only names of levels.
	options := &slog.HandlerOptions{Level: level}
	if a.logFormat.value == "json" {
		return slog.New(slog.NewJSONHandler(a.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(a.Stderr, options))
}

func (a *app) loadSettings() (*settings.Settings, error) {
	path := a.configPath
	if err := settings.CheckPaths("--config", path); err != nil {
		return nil, err
	}
	if path == "" {
		path = a.getenv("AZDRIFT_CONFIG")
		// The variable may hold the file's text, secrets and all.
		if _, err := os.Stat(path); path != "" && err != nil {
			return nil, fmt.Errorf("the file that AZDRIFT_CONFIG names: %w", errors.Unwrap(err))
		}
	}
	if path == "" {
		return settings.Default(), nil
	}
	return settings.Load(path, settings.Names{Clouds: azure.Clouds(), Credentials: azure.Credentials(), Notifiers: notify.Types()})
}

// throttleWait is as long as a throttled subscription may hold up the warnings of the others.
const throttleWait = 5 * time.Second

// runner wires up whole passes over the sources in s. onRequest may be nil.
func (a *app) runner(s *settings.Settings, onRequest func(method string, status int)) (*pass.Runner, error) {
	options := a.azureOptions(s, onRequest)
	options.ThrottleWait = throttleWait
	client, err := azure.New(options)
	if err != nil {
		return nil, err
	}
	memory, err := a.ledger(s)
	if err != nil {
		return nil, err
	}
	runner := &pass.Runner{
		Scanner: pass.Scanner{Settings: s, Azure: client, Ledger: memory, Stdin: a.Stdin, Environ: a.Environ, Logger: a.logger()},
		Now:     a.Now,
	}
	if runner.Notifiers, err = a.notifiers(s); err != nil {
		return nil, err
	}
	if runner.Heartbeat, err = a.heartbeat(s); err != nil {
		return nil, fmt.Errorf("heartbeat: %w", err)
	}
	return runner, nil
}
