package conversion

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/hint"
)

// Storage is what a conversion needs of Azure, besides locks.
type Storage interface {
	StartConversion(ctx context.Context, id, sku string) error
	UpdateSKU(ctx context.Context, id, sku string) error
}

// Options say how far to take a plan. No function may be nil.
type Options struct {
	// Start locks the account and starts the first step. Without it nothing is written.
	Start bool
	// Wait follows a conversion that is running until it ends.
	Wait bool
	// Progress is told what a long operation is doing.
	Progress func(text string)
	// Locked is called once Start has set the lock.
	Locked func()
	// Started is called once Start has a conversion running, before any wait.
	Started func()
}

// Status is how far a plan got.
type Status string

const (
	statusPlanned  Status = "planned"
	statusBlocked  Status = "blocked"
	statusRunning  Status = "running"
	statusStepDone Status = "step-done"
	statusDone     Status = "done"
	statusFailed   Status = "failed"
)

// Result is the plan, and what came of it.
type Result struct {
	*Plan
	Status Status   `json:"status"`
	Next   []string `json:"next"`
	Error  string   `json:"error,omitempty"`
}

// Run takes the plan's first step, as far as the options allow. There is a result
// even with an error.
func (p *Plan) Run(ctx context.Context, storage Storage, options Options) (*Result, error) {
	status, err := p.run(ctx, storage, options)
	r := &Result{Plan: p, Status: status, Next: []string{}}
	if err == nil {
		r.Next = r.nextSteps()
		return r, nil
	}
	if r.Error = err.Error(); p.Locked {
		err = hint.With(err, "the lock stays, and it is safe to run this again; to remove the lock: "+p.guard.UnlockCommand(p.ID))
	}
	return r, err
}

func (p *Plan) run(ctx context.Context, storage Storage, options Options) (Status, error) {
	switch {
	case len(p.Blockers) > 0:
		return statusBlocked, errors.New("the change is blocked, so nothing was done")
	case len(p.Steps) == 0:
		return statusDone, nil
	case options.Start:
		err := p.start(ctx, storage, options.Progress)
		if p.Locked {
			options.Locked()
		}
		if err != nil {
			return statusFailed, err
		}
	case !p.Running:
		return statusPlanned, nil
	}
	if p.Steps[0].Method == byConversion {
		if options.Start {
			options.Started()
		}
		if !options.Wait {
			return statusRunning, nil
		}
		if err := p.wait(ctx, options.Progress); err != nil && ctx.Err() != nil {
			return statusRunning, errors.New("stopped waiting; the conversion goes on in Azure")
		} else if err != nil {
			return statusFailed, err
		}
	}
	if len(p.Steps) > 1 {
		return statusStepDone, nil
	}
	return statusDone, nil
}

// start locks the account, waits until the lock reads back, and starts the first
// step unless it is running.
func (p *Plan) start(ctx context.Context, storage Storage, progress func(string)) error {
	if err := p.lock(ctx, progress); err != nil {
		return fmt.Errorf("the account could not be locked, so nothing was started: %w", err)
	}
	if p.Locked = true; p.Running {
		return nil
	}
	// The wait for the lock can be long enough for someone else to act.
	first := p.Steps[0]
	live, err := p.guard.Read(ctx, p.ID, true)
	switch {
	case err != nil:
		return fmt.Errorf("nothing was started: %w", err)
	case first.taken(live):
		return nil
	case runningTo(live) != "" || !strings.EqualFold(live.Properties[guard.SKUPath], first.From):
		return errors.New("nothing was started: the account has changed since the plan was made")
	}
	start := storage.UpdateSKU
	if first.Method == byConversion {
		start = storage.StartConversion
	}
	if err := start(ctx, p.ID, first.To); err != nil {
		return p.confirm(ctx, err)
	}
	return nil
}

// taken reports whether the step is under way or done.
func (s Step) taken(live compare.Live) bool {
	return strings.EqualFold(live.Properties[guard.SKUPath], s.To) || strings.EqualFold(runningTo(live), s.To)
}

func (p *Plan) lock(ctx context.Context, progress func(string)) error {
	// A lock that was just removed can still read back, so a step writes it again.
	set := p.locking.Write
	if p.Running {
		set = p.locking.Apply
	}
	seen, err := set(ctx)
	if err != nil || seen {
		return err
	}
	progress("waiting for Azure to show the lock, which can take a few minutes")
	waiting, cancel := context.WithTimeout(ctx, guard.Propagation)
	defer cancel()
	err = poll(waiting, 5*time.Second, func() (bool, error) {
		visible, err := p.locking.Visible(waiting)
		if errors.Is(err, azure.ErrForbidden) {
			return false, err
		}
		return visible, nil
	})
	if err != nil {
		return fmt.Errorf("the lock %s was accepted but never read back: %w", p.Lock, err)
	}
	return nil
}

// confirm checks an error against the account: the request may have got through.
func (p *Plan) confirm(ctx context.Context, failure error) error {
	const polls = 5 // Some three seconds; a status has been seen to show within one.
	if errors.Is(failure, azure.ErrForbidden) {
		return fmt.Errorf("the %s was refused: %w", p.Steps[0].Method, failure)
	}
	var (
		live  compare.Live
		tried int
	)
	_ = poll(ctx, 2*time.Second, func() (bool, error) { // The last check decides, however this ends.
		live, _ = p.guard.Read(ctx, p.ID, true)
		tried++
		return tried == polls || live.Status != compare.Found || p.Steps[0].taken(live), nil
	})
	switch {
	case p.Steps[0].taken(live):
		return nil
	case ctx.Err() != nil || live.Status != compare.Found || live.Conversion.Status == compare.ConversionUnknown:
		return fmt.Errorf("the %s may have started, and its status cannot be read: %w", p.Steps[0].Method, failure)
	}
	return fmt.Errorf("the %s did not start: %w", p.Steps[0].Method, failure)
}

// wait follows the first step until Azure shows its SKU. Reads that fail are
// reported and tried again: a conversion outlasts any outage.
func (p *Plan) wait(ctx context.Context, progress func(string)) error {
	// Just after the start, the status can still be that of an earlier attempt.
	const settlingPolls = 6
	target, said, polls, ran := p.Steps[0].To, "", 0, false
	return poll(ctx, time.Minute, func() (bool, error) {
		live, err := p.guard.Read(ctx, p.ID, true)
		polls++
		news := "Azure shows no running conversion, and still has " + live.Properties[guard.SKUPath]
		switch {
		case errors.Is(err, guard.ErrGone):
			return false, err
		case err != nil:
			news = "the account cannot be read: " + err.Error()
		case strings.EqualFold(live.Properties[guard.SKUPath], target):
			return true, nil
		case runningTo(live) != "":
			news, ran = "converting to "+target, true
		case live.Conversion.Status == compare.ConversionFailed && (ran || polls > settlingPolls):
			return false, errors.New("the conversion failed: " + live.Conversion.Reason)
		case live.Conversion.Status == compare.ConversionUnknown:
			news = "the status cannot be read: " + live.Conversion.Reason
		}
		if news != said && ctx.Err() == nil {
			progress(news)
		}
		said = news
		return false, nil
	})
}

// poll calls check until it is done or fails, ever less often.
func poll(ctx context.Context, longest time.Duration, check func() (done bool, err error)) error {
	for wait := 200 * time.Millisecond; ; wait = min(2*wait, longest) {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
