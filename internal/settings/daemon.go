package settings

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	defaultSchedule    = "*/15 * * * *"
	defaultPassTimeout = 10 * time.Minute
	shortestPeriod     = 5 * time.Second
)

func (s *Settings) checkDaemon() error {
	if _, err := ParseSchedule(s.Schedule); err != nil {
		return fmt.Errorf("schedule: %w", err)
	}
	if s.PassTimeout < Duration(time.Second) {
		return errors.New("pass_timeout must be at least 1s")
	}
	if err := CheckPaths("cache_dir", s.CacheDir); err != nil {
		return err
	}
	s.Listen = strings.TrimSpace(s.Listen)
	if err := CheckListen(s.Listen); err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	return nil
}

// CheckListen accepts HOST:PORT, or nothing.
func CheckListen(address string) error {
	if address == "" {
		return nil
	}
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return errors.New(`not an address such as "127.0.0.1:9464"`)
	}
	return nil
}

var zoneAlone = regexp.MustCompile(`^(CRON_)?TZ=\S*$`)

// ParseSchedule reads five cron fields or a descriptor such as "@every 1m", and
// refuses what the library would accept and then never run, or run too often.
func ParseSchedule(spec string) (cron.Schedule, error) {
	spec = strings.Join(strings.Fields(spec), " ")
	if zoneAlone.MatchString(spec) { // The parser panics on this.
		return nil, errors.New("a time zone must be followed by five cron fields")
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf(`%s; write five cron fields, or "@every 5m"`, scheduleFault(spec))
	}
	if every, fixed := schedule.(cron.ConstantDelaySchedule); fixed && every.Delay < shortestPeriod {
		return nil, fmt.Errorf("the period must be at least %s", shortestPeriod)
	}
	// The library looks five years ahead, which from here takes in a leap day.
	if schedule.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("it never fires")
	}
	return schedule, nil
}

// scheduleFault stands in for the parser's error, which quotes its input.
func scheduleFault(spec string) string {
	fields := strings.Fields(spec)
	if len(fields) == 0 {
		return "empty"
	}
	if zoneAlone.MatchString(fields[0]) {
		if _, err := cron.ParseStandard(fields[0] + " @daily"); err != nil {
			return "the time zone is not known"
		}
		fields = fields[1:]
	}
	if names := []string{"minute", "hour", "day of the month", "month", "day of the week"}; len(fields) == len(names) {
		for i, name := range names {
			alone := slices.Repeat([]string{"*"}, len(names))
			alone[i] = fields[i]
			if _, err := cron.ParseStandard(strings.Join(alone, " ")); err != nil {
				return "the " + name + " is not valid"
			}
		}
	}
	return "not a schedule"
}
