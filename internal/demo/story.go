package demo

import (
	"errors"
	"fmt"
	"strings"
)

// Audience is where the story is told.
type Audience struct {
	// Narrate shows a heading and a paragraph.
	Narrate func(heading, text string)
	// Run shows a command, runs it for real, and returns its exit code.
	Run func(args ...string) int
}

// scene is something that happens, and the command that a user runs next.
type scene struct {
	heading, text string
	happen        func() error
	command       string
	exitCode      int
}

func (d *Demo) scenes() []scene {
	return []scene{
		{
			heading: "All is well",
			text:    "Terraform manages three storage accounts in a simulated Azure. Code, state and Azure agree.",
			command: "scan",
		},
		{
			heading: "Two changes in the portal",
			text:    "Someone converts the orders account from LRS to ZRS, and makes the logs account geo-redundant.",
			happen:  d.changeInPortal,
			command: "scan", exitCode: 2,
		},
	}
}

func (d *Demo) changeInPortal() error {
	return errors.Join(
		d.azure.StartConversion(d.orders.id(), "Standard_ZRS"),
		d.azure.CompleteConversion(d.orders.id()),
		d.azure.SetStorageSKU(d.logs.id(), "Standard_GRS"),
	)
}

// Tell plays the story. It fails if the product does not do what the story says.
func (d *Demo) Tell(audience Audience) error {
	for i, s := range d.scenes() {
		audience.Narrate(fmt.Sprintf("%d. %s", i+1, s.heading), s.text)
		if s.happen != nil {
			if err := s.happen(); err != nil {
				return fmt.Errorf("demo: %s: %w", s.heading, err)
			}
		}
		if s.command == "" {
			continue
		}
		if code := audience.Run(strings.Fields(s.command)...); code != s.exitCode {
			return fmt.Errorf("demo: azdrift %s exited %d, not %d", s.command, code, s.exitCode)
		}
	}
	return nil
}
