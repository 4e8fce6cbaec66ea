package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"
)

// drainTime is how long answers under way may take at a stop.
const drainTime = 500 * time.Millisecond

type server struct {
	http *http.Server
	// broken says why it stopped serving.
	broken chan error
}

func (d *daemon) serve(ctx context.Context, address string) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(context.WithoutCancel(ctx), "tcp", address)
	if err != nil {
		return nil, err
	}
	bound, _ := netip.ParseAddrPort(listener.Addr().String()) // A TCP listener's always parses.
	s := &server{broken: make(chan error, 1), http: &http.Server{
		Handler:           d.routes(bound.Addr().IsLoopback()),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(d.Logger.Handler(), slog.LevelWarn),
	}}
	go func() { s.broken <- fmt.Errorf("serving on %s: %w", bound, s.http.Serve(listener)) }()
	d.Logger.Info("listening", "url", "http://"+bound.String()+"/")
	if !bound.Addr().IsLoopback() {
		d.Logger.Warn("the status page has no sign-in, and other machines can reach it", "hint", "listen on 127.0.0.1, or limit who can connect")
	}
	return s, nil
}

func (s *server) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // The process is about to end in any case.
	}
}
