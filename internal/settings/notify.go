package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/wildcard"
)

const (
	defaultReminder = Duration(24 * time.Hour)
	// pagerDuty is the one type that has a URL of its own, and needs a routing key.
	pagerDuty = "pagerduty"
)

var severities = []string{string(compare.Critical), string(compare.Warning), string(compare.Info)}

// Notify is one [[notify]] table.
type Notify struct {
	Type string `toml:"type"`
	// Name identifies the notifier in the ledger.
	Name string `toml:"name"`
	// Unnamed means that Name is made up from the type and the place in the file.
	Unnamed bool `toml:"-"`
	Endpoint
	MinSeverity compare.Severity `toml:"min_severity"`
	Sources     []string         `toml:"sources"`
	// Subscriptions, and the keys of Tags, are in lower case once the file is loaded.
	Subscriptions []string  `toml:"subscriptions"`
	Tags          TextTable `toml:"tags"`
	Mention       []string  `toml:"mention"`
	// RemindAfter is never nil once the file is loaded. Zero means never.
	RemindAfter    *Duration `toml:"remind_after"`
	SigningKeyEnv  string    `toml:"signing_key_env"`
	SigningKeyFile string    `toml:"signing_key_file"`
	RoutingKeyEnv  string    `toml:"routing_key_env"`
	RoutingKeyFile string    `toml:"routing_key_file"`
	HeadersEnv     string    `toml:"headers_env"`
	HeadersFile    string    `toml:"headers_file"`
}

func (s *Settings) checkNotify(names Names) error {
	taken, perType := map[string]bool{}, map[string]int{}
	for i := range s.Notify {
		n := &s.Notify[i]
		if err := n.check(names, s.Sources); err != nil {
			return fmt.Errorf("notify %d: %w", i+1, err)
		}
		if n.Name == "" {
			n.Name, n.Unnamed = n.Type, true
			if perType[n.Type]++; perType[n.Type] > 1 {
				n.Name += "-" + strconv.Itoa(perType[n.Type])
			}
		}
		if taken[n.Name] {
			return fmt.Errorf("two notifiers are named %q", n.Name)
		}
		taken[n.Name] = true
	}
	if s.Heartbeat.IsZero() {
		return nil
	}
	if err := s.Heartbeat.check(); err != nil {
		return fmt.Errorf("heartbeat: %w", err)
	}
	return nil
}

func (n *Notify) check(names Names, sources []Source) error {
	n.Type = cmp.Or(strings.TrimSpace(n.Type), "missing")
	if err := cmp.Or(
		choose("type", &n.Type, names.Notifiers),
		choose("min_severity", &n.MinSeverity, severities),
		n.checkDestination(),
		checkSecretSource("signing_key", n.SigningKeyEnv, n.SigningKeyFile),
		checkSecretSource("routing_key", n.RoutingKeyEnv, n.RoutingKeyFile),
		checkSecretSource("headers", n.HeadersEnv, n.HeadersFile),
		n.checkRoute(sources),
	); err != nil {
		return err
	}
	n.MinSeverity = cmp.Or(n.MinSeverity, compare.Warning)
	n.RemindAfter = cmp.Or(n.RemindAfter, new(defaultReminder))
	return nil
}

func (n *Notify) checkDestination() error {
	switch {
	case n.Type == pagerDuty && n.RoutingKeyEnv == "" && n.RoutingKeyFile == "":
		return errors.New("pagerduty needs routing_key_env or routing_key_file")
	case n.Type == pagerDuty && n.IsZero():
		return nil
	}
	return n.Endpoint.check()
}

// checkRoute refuses what can match nothing, which would be silence that looks like all clear.
func (n *Notify) checkRoute(sources []Source) error {
	for i, pattern := range n.Sources {
		fits := func(s Source) bool {
			return wildcard.Match(pattern, s.Name) || strings.HasPrefix(pattern, s.Name+"/") || strings.HasPrefix(pattern, "*")
		}
		if len(sources) > 0 && !slices.ContainsFunc(sources, fits) {
			return fmt.Errorf("sources: entry %d matches no source", i+1)
		}
	}
	for i, subscription := range n.Subscriptions {
		if n.Subscriptions[i] = strings.ToLower(strings.TrimSpace(subscription)); !armid.IsGUID(n.Subscriptions[i]) {
			return fmt.Errorf("subscriptions: entry %d is not a subscription's id, which is a GUID", i+1)
		}
	}
	tags := make(map[string]string, len(n.Tags))
	for _, key := range slices.Sorted(maps.Keys(n.Tags)) {
		if _, twice := tags[strings.ToLower(key)]; twice || key == "" {
			return fmt.Errorf("tags: the key %q is empty or given twice; keys match in any case", key)
		}
		tags[strings.ToLower(key)] = n.Tags[key]
	}
	n.Tags = tags
	return nil
}
