package daemon

import (
	"log/slog"
	"time"

	sd "github.com/coreos/go-systemd/v22/daemon"
)

// systemd keeps the service manager informed, if there is one.
type systemd struct {
	logger            *slog.Logger
	present, watchdog bool
	// feedEvery is how often the loop must wake for the watchdog's sake.
	feedEvery time.Duration
	// failing keeps a dead socket from filling the log.
	failing bool
}

func newSystemd(present bool, logger *slog.Logger) systemd {
	s := systemd{logger: logger, present: present, feedEvery: longestSleep}
	if !present {
		return s
	}
	timeout, err := sd.SdWatchdogEnabled(false)
	if err != nil {
		logger.Warn("the systemd watchdog will not be fed", "error", err)
	}
	if timeout > 0 {
		s.watchdog, s.feedEvery = true, timeout/3
	}
	return s
}

func (s *systemd) ready(line string)  { s.send(sd.SdNotifyReady + "\nSTATUS=" + line) }
func (s *systemd) status(line string) { s.send("STATUS=" + line) }
func (s *systemd) stopping()          { s.send(sd.SdNotifyStopping) }

// reloading carries the time, which Type=notify-reload requires.
func (s *systemd) reloading() { s.send(sd.SdNotifyReloading + "\n" + sd.SdNotifyMonotonicUsec()) }

func (s *systemd) feed() {
	if s.watchdog {
		s.send(sd.SdNotifyWatchdog)
	}
}

func (s *systemd) send(state string) {
	if !s.present {
		return
	}
	_, err := sd.SdNotify(false, state)
	if err != nil && !s.failing {
		s.logger.Warn("systemd cannot be reached", "error", err)
	}
	s.failing = err != nil
}
