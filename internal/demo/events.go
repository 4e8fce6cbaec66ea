package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/azdrift/azdrift/internal/armsim"
)

const colleague = "dana@example.com"

// changeBetweenPasses changes two accounts under an hourly daemon, and waits until it has dealt with their events.
func (d *Demo) changeBetweenPasses(ctx context.Context, console Console) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	stop := console.Start("run", "--schedule", "@every 1h")
	defer func() {
		if code := stop(); code != 0 {
			err = fmt.Errorf("the daemon ended with exit code %d", code)
		}
	}()
	if err := await(ctx, "the first pass", func() bool { return d.channel.beats.Load() > 0 }); err != nil {
		return err
	}
	if err := errors.Join(d.azure.StartConversion(d.orders.id(), "Standard_ZRS"), d.azure.SetStorageSKU(d.logs.id(), "Standard_GRS")); err != nil {
		return err
	}
	console.Show("Event Grid puts two events in the queue.")
	d.queue.Send(armsim.ResourceEvent(d.orders.id(), armsim.ConversionOperation, colleague),
		armsim.ResourceEvent(d.logs.id(), "Microsoft.Storage/storageAccounts/write", colleague))
	arrived := time.Now()
	if err := await(ctx, "the lock", func() bool { return len(d.azure.Locks()) > 0 }); err != nil {
		return err
	}
	console.Show(fmt.Sprintf("Locked %.1f s after the events arrived, with no scheduled pass.", time.Since(arrived).Seconds()))
	return await(ctx, "the events to be deleted", func() bool { return d.queue.Len() == 0 })
}

func await(ctx context.Context, what string, happened func() bool) error {
	for !happened() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}
