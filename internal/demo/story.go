package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// Console shows the demo, and runs its commands.
type Console struct {
	// Narrate shows a heading and a paragraph.
	Narrate func(heading, text string)
	// Show shows a line of what happens outside azdrift.
	Show func(line string)
	// Run shows a command, runs it for real, and returns its exit code.
	Run func(args ...string) int
	// Start is Run for the daemon, which goes on until it is stopped.
	Start func(args ...string) (stop func() int)
}

// scene is something that happens, and the command that runs next, if any.
type scene struct {
	heading, text string
	happen        func(Console) error
	command       string
	// What must hold afterwards.
	exitCode, locks, messages int
}

func (d *Demo) danger(ctx context.Context) []scene {
	return []scene{
		{
			heading: "All is well",
			text:    "Terraform manages three storage accounts in a simulated Azure. Code, state and Azure agree.",
			command: "scan",
		},
		{
			heading: "An event beats the schedule",
			text: "The daemon looks once an hour. Just after a pass, someone in the portal starts converting the orders account from LRS to ZRS, " +
				"and makes the logs account geo-redundant. Azure's events have it look now, lock the account in danger, and warn the team.",
			happen: func(console Console) error { return d.changeBetweenPasses(ctx, console) },
			locks:  1, messages: 1,
		},
		{
			heading: "What the next apply would do",
			text:    "One change is undone in place. The other costs the account, and all that is in it.",
			command: "scan", exitCode: 2, locks: 1,
		},
		{
			heading: "The pipeline runs anyway",
			text:    "The conversion ends. Overnight, a pipeline applies, and Terraform sets out to replace the account.",
			happen:  d.tryToReplace,
			command: "locks", locks: 1,
		},
	}
}

func (d *Demo) rescue() []scene {
	return []scene{
		{
			heading: "A refresh is not enough",
			text: "The team runs terraform apply -refresh-only, and sets the logs account to GRS in the code. State now equals Azure, " +
				"so a tool that compares only those two would give the all-clear.",
			happen: func(Console) error {
				d.orders.state, d.logs.state, d.logs.config = "ZRS", "GRS", "GRS"
				return d.writeTerraform()
			},
			command: "scan", exitCode: 2, locks: 1,
		},
		{
			heading: "The code catches up",
			text:    "With ZRS in the code too, the next pass finds nothing pending, releases its lock, and says so.",
			happen: func(Console) error {
				d.orders.config = "ZRS"
				return d.writeTerraform()
			},
			command: "run --once", messages: 1,
		},
	}
}

// tryToReplace sends the delete that a terraform apply would.
func (d *Demo) tryToReplace(console Console) error {
	if err := d.azure.CompleteConversion(d.orders.id()); err != nil {
		return err
	}
	status, _ := d.azure.Call(http.MethodDelete, d.orders.id(), "")
	if _, survived := d.azure.Get(d.orders.id()); !survived || status != http.StatusConflict {
		return fmt.Errorf("the delete was answered with %d, and not refused", status)
	}
	console.Show(fmt.Sprintf("DELETE %s: %d %s. The lock holds, and the account survives.", d.orders.azureName(), status, http.StatusText(status)))
	return nil
}

// Play plays every scene. It fails if the product does not do what a scene says.
func (d *Demo) Play(ctx context.Context, console Console) error {
	return d.play(append(d.danger(ctx), d.rescue()...), console)
}

// PlayDanger stops while the finding is still open.
func (d *Demo) PlayDanger(ctx context.Context, console Console) error {
	return d.play(d.danger(ctx), console)
}

func (d *Demo) play(scenes []scene, console Console) error {
	for i, s := range scenes {
		console.Narrate(fmt.Sprintf("%d. %s", i+1, s.heading), s.text)
		if err := d.playScene(s, console); err != nil {
			return fmt.Errorf("demo: %s: %w", s.heading, err)
		}
	}
	return nil
}

func (d *Demo) playScene(s scene, console Console) error {
	if s.happen != nil {
		if err := s.happen(console); err != nil {
			return err
		}
	}
	code := 0
	if s.command != "" {
		code = console.Run(strings.Fields(s.command)...)
	}
	messages := d.channel.unread()
	for _, title := range messages {
		console.Show("In the team's channel: " + title)
	}
	if locks := len(d.azure.Locks()); code != s.exitCode || locks != s.locks || len(messages) != s.messages {
		return fmt.Errorf("exit code %d, %d locks and %d messages, rather than %d, %d and %d", code, locks, len(messages), s.exitCode, s.locks, s.messages)
	}
	return nil
}
