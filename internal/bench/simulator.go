//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/azdrift/azdrift/internal/armsim"
)

const latency = 50 * time.Millisecond

// order is what the simulator's process is told: its fleet first, and after that
// whether to enforce quotas.
type order struct {
	Fleet  fleet
	Quotas bool
	// Seed is a file of more resources, as a JSON array.
	Seed string
	// Convert is an account whose conversion is to start. Its event then arrives in the queue.
	Convert string
	// Fail is an account whose conversion is to fail, with no event.
	Fail string
}

// tally answers each order, and counts ARM requests since the one before.
type tally struct {
	URL, CA, Queue   string
	Requests, Writes int
	Locks            int
	// Arrived is when the last message did.
	Arrived time.Time
}

// simulate is the simulator's process. It ends with its input.
func simulate() error {
	server, err := armsim.Start()
	if err != nil {
		return err
	}
	defer server.Close()
	server.SetLatency(latency)
	storage, err := server.StartBlobService()
	if err != nil {
		return err
	}
	defer storage.Close()
	storage.Inject(armsim.Fault{Stall: latency})
	queue := storage.AddQueue("events")
	orders, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := seed(server, o.Fleet); err != nil {
			return err
		}
		if o.Seed != "" {
			resources, err := os.ReadFile(o.Seed)
			if err := errors.Join(err, server.Seed(resources)); err != nil {
				return err
			}
		}
		server.EnforceQuotas(o.Quotas)
		answer := tally{
			URL: server.URL(), CA: string(server.CAPEM()), Queue: queue.URL(),
			Requests: len(server.ARMRequests()), Writes: len(server.Writes()), Locks: len(server.Locks()),
		}
		server.ClearRequests()
		runtime.GC() // Now, and not on the cores of the next measurement.
		if o.Fail != "" {
			if err := server.FailConversion(o.Fail, "The benchmark is done with it."); err != nil {
				return err
			}
		}
		if o.Convert != "" {
			if err := server.StartConversion(o.Convert, "Standard_ZRS"); err != nil {
				return err
			}
			answer.Arrived = time.Now()
			queue.Send(armsim.ResourceEvent(o.Convert, armsim.ConversionOperation, "someone@example.com"))
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}

func seed(server *armsim.Server, f fleet) error {
	if f.PageSize > 0 {
		server.SetPageSize(f.PageSize)
	}
	body := minified(recordedLive)
	for team := range f.Teams {
		for _, a := range f.accountsOf(team) {
			replication := a.replication()
			if f.DriftEvery > 0 && a.n%f.DriftEvery == 0 {
				replication = "ZRS"
			}
			if err := server.Put(a.id(), a.fill(body, replication)); err != nil {
				return err
			}
		}
	}
	return nil
}

// simulator is a handle on that process.
type simulator struct {
	url, ca, queue string
	process        *exec.Cmd
	orders         io.WriteCloser
	answers        *json.Decoder
}

func startSimulator(ctx context.Context, f fleet) (*simulator, error) {
	process := self(ctx, "simulate")
	process.Stderr = os.Stderr
	orders, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	s := &simulator{process: process, orders: orders, answers: json.NewDecoder(answers)}
	ready, err := s.tell(order{Fleet: f, Quotas: true})
	s.url, s.ca, s.queue = ready.URL, ready.CA, ready.Queue
	return s, err
}

func (s *simulator) tell(o order) (answer tally, err error) {
	if err := errors.Join(json.NewEncoder(s.orders).Encode(o), s.answers.Decode(&answer)); err != nil {
		return answer, fmt.Errorf("the simulator: %w", err)
	}
	return answer, nil
}

func (s *simulator) count() (tally, error) { return s.tell(order{Quotas: true}) }

func (s *simulator) stop() {
	_ = s.orders.Close()
	_ = s.process.Wait() // It has printed why, if it failed.
}
