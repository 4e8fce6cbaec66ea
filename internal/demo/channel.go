package demo

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
)

const heartbeatPath = "/heartbeat"

// channel stands in for a team's chat: a webhook that keeps its messages. It takes the heartbeat too.
type channel struct {
	server *httptest.Server
	// beats counts the scheduled passes.
	beats atomic.Int32

	mutex  sync.Mutex
	titles []string
}

func openChannel() *channel {
	c := &channel{}
	c.server = httptest.NewServer(c)
	return c
}

func (c *channel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == heartbeatPath {
		c.beats.Add(1)
		return
	}
	var message struct {
		Title string `json:"title"`
	}
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.titles = append(c.titles, message.Title)
}

// unread returns the titles of the messages since it was last called.
func (c *channel) unread() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	titles := c.titles
	c.titles = nil
	return titles
}
