package notify

import (
	"context"
	"net/http"
)

// Heartbeat calls a monitor that raises an alarm when the calls stop.
// It is safe for concurrent use.
type Heartbeat struct{ sender *sender }

// NewHeartbeat returns a Heartbeat for url, which must be https, or http on
// loopback. The client may be nil.
func NewHeartbeat(url string, client *http.Client) (*Heartbeat, error) {
	s, err := newSender(url, client, hints{})
	if err != nil {
		return nil, err
	}
	return &Heartbeat{sender: s}, nil
}

// Beat sends one GET. It retries and fails as [Notifier.Send] does.
func (h *Heartbeat) Beat(ctx context.Context) error {
	return h.sender.send(ctx, request{method: http.MethodGet})
}
