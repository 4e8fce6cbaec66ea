package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/notify"
)

// portals are where messages link to, by cloud. The default is the public one.
var portals = map[string]string{"usgovernment": "https://portal.azure.us", "china": "https://portal.azure.cn"}

func (a *app) notifiers(s *settings.Settings) ([]pass.Notifier, error) {
	var notifiers []pass.Notifier
	for _, n := range s.Notify {
		destination, err := a.notifier(s, n)
		if err != nil {
			return nil, fmt.Errorf("notifier %s: %w", n.Name, err)
		}
		notifier := pass.NewNotifier(n, destination)
		if n.Unnamed {
			notifier.Key = a.ledgerKey(s, n, notifiers)
		}
		notifiers = append(notifiers, notifier)
	}
	return notifiers, nil
}

// ledgerKey identifies an unnamed notifier by where it sends, so that adding one
// above it in the file doesn't hand over what it has been told.
func (a *app) ledgerKey(s *settings.Settings, n settings.Notify, earlier []pass.Notifier) string {
	// Both have just been read for the destination.
	url, _ := s.URL(n.Endpoint, a.getenv)
	routingKey, _ := s.Secret("routing_key", n.RoutingKeyEnv, n.RoutingKeyFile, a.getenv)
	digest := sha256.Sum256([]byte(url.Reveal() + routingKey.Reveal()))
	key := fmt.Sprintf("%s-%x", n.Type, digest[:4])
	for slices.ContainsFunc(earlier, func(other pass.Notifier) bool { return other.Key == key }) {
		key += "+"
	}
	return key
}

// notifier is destination, and logs what is doubtful about its URL.
func (a *app) notifier(s *settings.Settings, n settings.Notify) (*notify.Notifier, error) {
	destination, err := a.destination(s, n)
	if err == nil && destination.Warning() != "" {
		a.logger().Warn(destination.Warning(), "notifier", n.Name)
	}
	return destination, err
}

func (a *app) destination(s *settings.Settings, n settings.Notify) (*notify.Notifier, error) {
	url, noURL := s.URL(n.Endpoint, a.getenv)
	signingKey, noSigningKey := s.Secret("signing_key", n.SigningKeyEnv, n.SigningKeyFile, a.getenv)
	routingKey, noRoutingKey := s.Secret("routing_key", n.RoutingKeyEnv, n.RoutingKeyFile, a.getenv)
	header, noHeader := s.Headers(n, a.getenv)
	if err := cmp.Or(noURL, noSigningKey, noRoutingKey, noHeader); err != nil {
		return nil, err
	}
	cloud := cmp.Or(s.Azure.Cloud, strings.ToLower(a.getenv("ARM_ENVIRONMENT")))
	return notify.New(notify.Options{
		Type: n.Type, URL: url.Reveal(), SigningKey: signingKey.Reveal(), RoutingKey: routingKey.Reveal(), Header: &header,
		Mention: strings.Join(n.Mention, ","), PortalURL: portals[cloud],
	})
}

func (a *app) heartbeat(s *settings.Settings) (*notify.Heartbeat, error) {
	if s.Heartbeat.IsZero() {
		return nil, nil
	}
	url, err := s.URL(s.Heartbeat, a.getenv)
	if err != nil {
		return nil, err
	}
	return notify.NewHeartbeat(url.Reveal(), nil)
}
