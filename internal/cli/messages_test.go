package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/clitest"
)

// chat is a Slack channel that keeps what a reader would see.
type chat struct {
	table string

	mutex        sync.Mutex
	answer, text string
}

func newChat(w *clitest.World) *chat {
	c := &chat{answer: "ok"}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var message struct {
			Blocks []struct{ Text struct{ Text string } }
		}
		_ = json.NewDecoder(r.Body).Decode(&message)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, block := range message.Blocks {
			c.text += block.Text.Text + "\n"
		}
		_, _ = io.WriteString(rw, c.answer)
	}))
	w.Cleanup(server.Close)
	c.table = fmt.Sprintf("[[notify]]\ntype = \"slack\"\nurl = %q\n", server.URL+"/CANARY")
	return c
}

// read returns what is new, and sets the answer to the messages to come.
func (c *chat) read(answer string) (text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	text, c.text, c.answer = c.text, "", answer
	return text
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// pasted runs each azdrift command of one kind in a text, as a shell would split it.
func pasted(w *clitest.World, text, kind string, want int) {
	w.Helper()
	commands := regexp.MustCompile(`(?m)azdrift (`+kind+` .*)$`).FindAllStringSubmatch(text, -1)
	if len(commands) != want {
		w.Fatalf("%d commands, want %d:\n%s", len(commands), want, text)
	}
	for _, command := range commands {
		words, err := exec.CommandContext(w.Context(), "sh", "-c", `printf '%s\n' `+command[1]).Output()
		w.Must(err)
		if out := w.Run(strings.Split(strings.TrimSpace(string(words)), "\n")...); out.Code != 0 {
			w.Errorf("%s: %s", command[0], out.Stderr)
		}
	}
}

func TestAFloodReachesAWebhookWholeAndOnce(t *testing.T) {
	w := watch(t, withConfig)
	var accounts []clitest.Account
	var want []string
	for i := range 1000 {
		name := fmt.Sprintf("st%04d", i)
		accounts, want = append(accounts, clitest.Account{Name: name, Config: "LRS", State: "LRS"}), append(want, "new "+name)
		w.SetLive(name, "ZRS")
	}
	w.Terraform("prod", accounts...)
	w.hook.Answer(http.StatusBadRequest, "")
	w.hook.AcceptNext(1)
	w.expect(1, "run", "--once")
	heard := w.hook.Heard()
	if len(heard) == 0 || len(heard) == len(want) {
		t.Fatalf("the first message held %d findings", len(heard))
	}
	w.hook.Answer(http.StatusOK, "")
	w.pass(want[len(heard):]...)
	w.pass()

	w.Configure(withConfig + w.hook.Table(`name = "another"`))
	w.pass(want...)
	w.pass()
}

func TestAnErrorTextUnder200IsNoDelivery(t *testing.T) {
	w := watch(t, withConfig)
	c := newChat(w.World)
	w.Configure(withConfig + c.table)
	w.SetLive("stdata", "ZRS")
	c.read("Webhook message delivery failed with error: POST /CANARY")
	w.expect(1, "run", "--once")
	c.read("ok")
	w.expect(0, "run", "--once")
	wantText(t, c.read("ok"), "stdata")
}

func TestAnAckThatRunsOutIsAnnouncedOnceToEach(t *testing.T) {
	for name, passes := range map[string]int{"with a pass meanwhile": 1, "with none": 0} {
		t.Run(name, func(t *testing.T) {
			w := watch(t, withConfig)
			down := w.Webhook()
			w.Configure(withConfig + w.hook.Table("") + down.Table(""))
			w.SetLive("stdata", "GRS")
			w.pass("new stdata")
			down.Take()
			w.expect(0, "ack", dataAt, "--for", "1h", "--reason", "planned")
			for range passes {
				w.pass()
			}
			w.Advance(time.Hour)
			down.Answer(http.StatusBadRequest, "")
			w.pass("reminder stdata")
			down.Answer(http.StatusOK, "")
			w.pass()
			w.pass()
			messages := down.Take()
			if len(messages) != 1 {
				t.Fatalf("the notifier that was down got %d messages", len(messages))
			}
			wantText(t, messages[0].Items[0].Detail, "ack (planned) ran out")
			if stored := contentOf(w.World, "ledger/ledger.json"); strings.Contains(stored, `"ack"`) {
				t.Errorf("the ack is still stored: %s", stored)
			}
		})
	}
}

func TestMessagesHoldNoPathOfTheDaemons(t *testing.T) {
	for name, c := range map[string]struct{ dir, git, command, position string }{
		"beside the settings": {"prod", "", "terraform -chdir=prod plan", "# prod/main.tf:"},
		"in a clone":          {"it's here/envs/prod", "it's here/.git", "terraform -chdir='envs/prod' plan", "# envs/prod/main.tf:"},
		"at a clone's top":    {"prod", "prod/.git", "terraform plan", "# main.tf:"},
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(t, withConfig)
			channel := newChat(w.World)
			w.Configure(fmt.Sprintf("[[source]]\nname = \"prod\"\ntf_dir = %q\n[[source]]\nname = \"lost\"\nstate = \"lost.tfstate\"\n", c.dir) + channel.table + w.hook.Table(""))
			w.Terraform(c.dir, clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
			if c.git != "" {
				w.Write(c.git, "")
			}
			w.SetLive("stdata", "ZRS")
			wantText(t, w.Run("run", "--once").Stdout, w.Dir) // The report is read here.
			text := channel.read("ok")
			wantText(t, text, c.command, c.position, "lost.tfstate")
			if all := text + fmt.Sprint(w.hook.Take()[0].Notices); strings.Contains(all, w.Dir) {
				t.Errorf("%s is in:\n%s", w.Dir, all)
			}
		})
	}
}

func TestSuggestedCommandsWorkAsPrinted(t *testing.T) {
	w := watch(t, withConfig)
	c := newChat(w.World)
	var sources string
	names := []string{"app", "app/dev", "it's {{odd}}", "https://example.test/state", "<!here>"}
	for i, name := range names {
		dir, account := fmt.Sprint("dir", i), fmt.Sprint("st", i)
		w.Terraform(dir, clitest.Account{Name: account, State: "LRS"})
		w.Write(dir+"/terraform.tfstate", strings.Replace(contentOf(w.World, dir+"/terraform.tfstate"), `"name":"`+account, `"name":"main`, 1))
		w.SetLive(account, "ZRS")
		sources += fmt.Sprintf("[[source]]\nname = %q\nstate = \"%s/terraform.tfstate\"\n", name, dir)
	}
	w.Configure(sources + c.table)
	w.expect(0, "run", "--once")
	pasted(w.World, c.read("ok"), "explain", len(names)-1) // The first comes with its steps.
	pasted(w.World, w.Run("resolve", "azurerm_storage_account.main", "--source", "app").Stderr, "ack", 1)
}

func TestCommandsTakeASourceThatIsNamedAfterItsDirectory(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.expect(0, "ack", "--source", w.Path("prod"), dataAt, "--for", "1h", "--reason", "r")
	w.Configure("")
	w.expect(0, "explain", "--source", w.Path("prod"), dataAt)
}

func TestAFindingThatEasesSaysWhatIsLeft(t *testing.T) {
	for extra, want := range map[string][]string{
		"ignore_changes = all":   {"Resolved", "ignore_changes hides a difference", "It was critical", "azdrift explain"},
		"prevent_destroy = true": {"no longer critical, but still open", "prevent_destroy stops the plan", "azdrift explain"},
	} {
		t.Run(extra, func(t *testing.T) {
			w := watch(t, withConfig)
			c := newChat(w.World)
			w.Configure(withConfig + c.table + `min_severity = "critical"`)
			w.SetLive("stdata", "ZRS")
			w.pass()
			c.read("ok")
			w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS", Extra: "lifecycle { " + extra + " }"})
			w.pass()
			text := c.read("ok")
			if wantText(t, text, want...); strings.Contains(text, "Resolved") != slices.Contains(want, "Resolved") {
				t.Errorf("a false all-clear:\n%s", text)
			}
		})
	}
}
