package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

const (
	container = account + "/blobservices/default/containers/invoices"
	// inDanger has a critical finding.
	inDanger = group + "/providers/microsoft.storage/storageaccounts/stdanger"
	lockPath = "/providers/Microsoft.Authorization/locks/azdrift"
)

func inFleet(n int) string {
	return fmt.Sprintf("%s-fleet/providers/microsoft.storage/storageaccounts/st%d", group, n)
}

// rig is a consumer on synctest's clock, whose queue and passes the test plays. Real
// ones are tested through the command.
type rig struct {
	*testing.T
	consumer *Consumer
	began    time.Time

	mutex    sync.Mutex
	messages []*queued
	serial   int
	polls    int
	// receiveErr and deleteErr are the queue's answers.
	receiveErr, deleteErr error
	// alter changes the result of a pass, which is otherwise a good one.
	alter    func(*pass.Result)
	passes   []played
	outcomes map[Outcome]int
}

type queued struct {
	azure.Message
	hiddenUntil time.Time
}

type played struct {
	at      time.Duration
	targets pass.Targets
}

// names sums the targets up, as "stdata by dana".
func (p played) names() string {
	var names []string
	for target, caller := range p.targets {
		name := path.Base(cmp.Or(target.Resource, target.State))
		if caller != nil {
			name += " by " + caller.Who
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// start runs a consumer before the first full pass has ended.
func start(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, began: time.Now(), outcomes: map[Outcome]int{}}
		r.consumer = &Consumer{
			Queue: r, Ledger: ledger.New(ledger.Directory(t.TempDir()), time.Now), Recheck: r.recheck, OnPoll: func(error) {},
			StatesIn:  func(blob string) []string { return map[string][]string{"simulated/tfstate/prod": {"prod"}}[blob] },
			OnMessage: func(o Outcome) { r.locked(func() { r.outcomes[o]++ }) },
		}
		var running sync.WaitGroup
		running.Go(func() { r.consumer.Run(t.Context()) })
		t.Cleanup(running.Wait) // The clock stops when the test ends, and the queue may be in a call.
		synctest.Wait()
		test(r)
	})
}

func watch(t *testing.T, test func(*rig)) {
	start(t, func(r *rig) {
		r.fullPass()
		test(r)
	})
}

func (r *rig) fullPass(unsettled ...string) {
	result := &compare.Result{Seen: map[string]compare.Seen{}, Findings: []compare.Finding{{Source: "prod", ID: inDanger, Severity: compare.Critical}}}
	ids := []string{account, container, inDanger}
	for n := range 1000 {
		ids = append(ids, inFleet(n))
	}
	for _, id := range ids {
		result.Resources = append(result.Resources, compare.Resource{Source: "prod", ID: id, Checked: true})
	}
	if err := r.consumer.Ledger.Observe(r.Context(), ledger.Observation{Sources: []ledger.SourceResult{{Name: "prod", Result: result}}}); err != nil {
		r.Fatal(err)
	}
	r.consumer.Follow(pass.Result{Unsettled: unsettled})
}

func (r *rig) locked(do func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	do()
}

func (r *rig) send(texts ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, text := range texts {
		r.serial++
		r.messages = append(r.messages, &queued{Message: azure.Message{ID: strconv.Itoa(r.serial), Text: text}})
	}
}

func (r *rig) Receive(_ context.Context, hide time.Duration) (messages []azure.Message, err error) {
	time.Sleep(10 * time.Millisecond)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.polls++
	for _, m := range r.messages {
		if r.receiveErr == nil && len(messages) < 32 && !time.Now().Before(m.hiddenUntil) {
			m.Receipt, m.hiddenUntil = strconv.Itoa(r.polls), time.Now().Add(hide)
			messages = append(messages, m.Message)
		}
	}
	return messages, r.receiveErr
}

func (r *rig) Delete(_ context.Context, deleted azure.Message) error {
	time.Sleep(10 * time.Millisecond)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if at := slices.IndexFunc(r.messages, func(m *queued) bool { return m.ID == deleted.ID && m.Receipt == deleted.Receipt }); at >= 0 && r.deleteErr == nil {
		r.messages = slices.Delete(r.messages, at, at+1)
	}
	return r.deleteErr
}

func (r *rig) recheck(targets pass.Targets) pass.Result {
	result := pass.Result{Report: &report.Report{}, Stored: true}
	var alter func(*pass.Result)
	r.locked(func() { r.passes, alter = append(r.passes, played{time.Since(r.began), targets}), r.alter })
	if alter != nil {
		alter(&result)
	}
	return result
}

func (r *rig) play(alter func(*pass.Result)) { r.locked(func() { r.alter = alter }) }

// after waits, and returns the passes made meanwhile.
func (r *rig) after(d time.Duration) (passes []played) {
	time.Sleep(d)
	synctest.Wait()
	r.locked(func() { passes, r.passes = r.passes, nil })
	return passes
}

func (r *rig) wantPasses(within time.Duration, want ...string) {
	r.Helper()
	var got []string
	for _, p := range r.after(within) {
		got = append(got, p.names())
	}
	if !slices.Equal(got, want) {
		r.Errorf("passes over %q, want %q", got, want)
	}
}

func (r *rig) wantQueued(want int) {
	r.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.messages) != want {
		r.Errorf("%d messages are in the queue, want %d", len(r.messages), want)
	}
}

func (r *rig) wantOutcomes(want map[Outcome]int) {
	r.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !maps.Equal(r.outcomes, want) {
		r.Errorf("the messages were %v, want %v", r.outcomes, want)
	}
}

func by(caller, id, operation string) string { return armsim.ResourceEvent(id, operation, caller) }

func TestWhatAnEventHasReadAgain(t *testing.T) {
	const deleteLock = "Microsoft.Authorization/locks/delete"
	for name, c := range map[string]struct{ message, read string }{
		"a write":                       {by("dana", account, write), "stdata by dana"},
		"a child":                       {by("dana", container, "containers/write"), "invoices by dana, stdata"},
		"a child that is not watched":   {by("dana", account+"/fileServices/default", "fileServices/write"), "stdata"},
		"a tag":                         {by("dana", account+"/providers/Microsoft.Resources/tags/default", "Microsoft.Resources/tags/write"), "stdata"},
		"the delete of its tags":        {by("dana", account+"/providers/Microsoft.Resources/tags/default", "Microsoft.Resources/tags/delete"), "invoices, stdata"},
		"an action in the subject":      {by("dana", account+"/startAccountMigration", armsim.ConversionOperation), "stdata by dana"},
		"a conversion":                  {by("dana", account+"/accountMigrations/default", "accountMigrations/write"), "stdata by dana"},
		"a delete":                      {by("dana", account, "storageAccounts/delete"), "invoices by dana, stdata by dana"},
		"a group's delete":              {by("dana", group, "resourceGroups/delete"), "invoices by dana, stdanger by dana, stdata by dana"},
		"a move":                        {by("dana", group, "resourceGroups/moveResources/action"), "invoices by dana, stdanger by dana, stdata by dana"},
		"the delete of a needed lock":   {by("dana", inDanger+lockPath, deleteLock), "stdanger"},
		"the same, on its group":        {by("dana", group+lockPath, deleteLock), "stdanger"},
		"a state":                       {armsim.BlobEvent("tfstate", "prod"), "prod"},
		"our ledger":                    {armsim.BlobEvent("tfstate", "ledger.json"), ""},
		"our lock":                      {by("azdrift", inDanger+lockPath, "Microsoft.Authorization/locks/write"), ""},
		"our release":                   {by("azdrift", account+lockPath, deleteLock), ""},
		"a role":                        {by("dana", account+"/providers/Microsoft.Authorization/roleAssignments/r", "roleAssignments/write"), ""},
		"a listing of keys":             {by("dana", account, "storageAccounts/listKeys/action"), ""},
		"a name that only starts alike": {by("dana", account+"2", "storageAccounts/delete"), ""},
		"no id":                         {by("dana", "/subscriptions", "x/delete"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, func(r *rig) {
				r.send(c.message)
				r.wantPasses(10*time.Minute, slices.DeleteFunc([]string{c.read}, func(s string) bool { return s == "" })...)
				r.wantQueued(0)
			})
		})
	}
}

func TestEventsThatArriveTogetherShareAPass(t *testing.T) {
	watch(t, func(r *rig) {
		first := by("dana", account, write)
		r.send(first, by("erin", inDanger, write), first, by("dana", group+"-other", "resourceGroups/write"))
		r.send(junk...)
		r.wantPasses(time.Second, "stdanger by erin, stdata by dana")
		r.wantQueued(0)
		r.wantOutcomes(map[Outcome]int{Matched: 3, Ignored: 1, Invalid: len(junk)})
	})
}

func TestBlameDoesNotDependOnTheOrder(t *testing.T) {
	for want, messages := range map[string][]string{
		"stdata":         {by("dana", account, write), by("erin", account, write)},
		"stdata by dana": {by("dana", account, armsim.ConversionOperation), by("erin", account, write), by("finn", account, write)},
	} {
		watch(t, func(r *rig) {
			for range 2 {
				r.send(messages...)
				r.wantPasses(time.Second, want)
				slices.Reverse(messages)
			}
		})
	}
}

func TestAMessageOutlastsItsPass(t *testing.T) {
	watch(t, func(r *rig) {
		r.play(func(*pass.Result) { time.Sleep(2 * visibility) })
		r.send(by("dana", account, write))
		r.wantPasses(2*visibility, "stdata by dana")
		r.wantQueued(1)
		r.wantPasses(time.Minute)
		r.wantQueued(0)
	})
}

func TestAMessageStaysUntilItsPassIsStored(t *testing.T) {
	watch(t, func(r *rig) {
		r.play(func(result *pass.Result) { result.Stored = false })
		r.send(by("dana", account, write))
		if passes := r.after(time.Hour); len(passes) < 30 || len(passes) > 40 {
			r.Errorf("%d passes in an hour", len(passes))
		}
		r.wantQueued(1)
		r.play(nil)
		r.wantPasses(time.Hour, "stdata by dana")
		r.wantQueued(0)
		r.wantOutcomes(map[Outcome]int{Matched: 1})
	})
}

func TestAFailureIsTriedAgainUntilTheNextFullPass(t *testing.T) {
	watch(t, func(r *rig) {
		r.play(func(result *pass.Result) { result.Failed = map[pass.Target]bool{{Resource: account}: true} })
		r.send(by("dana", account, write), by("erin", inDanger, write))
		r.wantPasses(time.Second, "stdanger by erin, stdata by dana")
		r.wantQueued(1)
		r.wantPasses(80*time.Second, slices.Repeat([]string{"stdata by dana"}, maxFailures-1)...)
		r.wantQueued(0)
		r.wantPasses(10*time.Minute, slices.Repeat([]string{"stdata by dana"}, 5)...)
		r.fullPass()
		r.wantPasses(time.Hour)
	})
}

func TestAnEventWaitsForTheFirstPassToSayWhatIsWatched(t *testing.T) {
	start(t, func(r *rig) {
		r.send(by("dana", account, write), by("dana", account+"2", write))
		r.wantPasses(5 * time.Minute)
		r.wantQueued(2)
		r.fullPass()
		r.wantPasses(time.Second, "stdata by dana")
		r.wantQueued(0)
	})
}

func TestAConversionIsPolledUntilItEnds(t *testing.T) {
	for name, begin := range map[string]func(*rig){
		"from an event":    func(r *rig) { r.send(by("dana", account, armsim.ConversionOperation)) },
		"from a full pass": func(r *rig) { r.fullPass(account) },
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, func(r *rig) {
				r.play(func(result *pass.Result) { result.Unsettled = []string{account} })
				begin(r)
				if passes := r.after(7 * time.Second); len(passes) == 0 || passes[len(passes)-1].at < firstWait {
					r.Errorf("the first polls: %v", passes)
				}
				r.wantQueued(0)
				if passes := r.after(time.Hour); len(passes) < 30 || len(passes) > 40 {
					r.Errorf("%d polls in an hour", len(passes))
				}
				r.play(nil)
				if passes := r.after(time.Hour); len(passes) != 1 {
					r.Errorf("%d polls since it ended", len(passes))
				}
			})
		})
	}
}

func TestManyConversionsArePolledInTurnAndHoldNoEventBack(t *testing.T) {
	watch(t, func(r *rig) {
		var converting []string
		for n := range 100 {
			converting = append(converting, inFleet(n))
		}
		r.play(func(result *pass.Result) { result.Unsettled = converting })
		r.fullPass(converting...)
		polls := map[pass.Target]int{}
		for range 40 {
			r.send(by("erin", inDanger, write))
			passes := r.after(time.Second)
			if !slices.ContainsFunc(passes, func(p played) bool { return strings.Contains(p.names(), "stdanger") }) {
				r.Fatalf("the event waits after %s", time.Since(r.began))
			}
			for _, p := range append(passes, r.after(29*time.Second)...) {
				for target := range p.targets {
					polls[target]++
				}
			}
		}
		for _, key := range converting {
			if n := polls[pass.Target{Resource: key}]; n < 1 || n > 2 {
				r.Errorf("%s was polled %d times in 20 minutes", path.Base(key), n)
			}
		}
	})
}

func TestAPollBlamesTheLastCallerOnlyIfTheirPassWasPutOff(t *testing.T) {
	for want, scope := range map[string]pass.Scope{"stdata": pass.Resources(account), "stdata by dana": {}} {
		watch(t, func(r *rig) {
			r.play(func(result *pass.Result) { result.Scope, result.Unsettled = scope, []string{account} })
			r.send(by("dana", account, write))
			r.wantPasses(7*time.Second, "stdata by dana", want)
		})
	}
}

func TestAStormOnOneResourceIsAFewPasses(t *testing.T) {
	watch(t, func(r *rig) {
		r.send(slices.Repeat([]string{by("dana", account, write)}, 10_000)...)
		if passes := r.after(2 * time.Minute); len(passes) == 0 || len(passes) > targetBurst+1 {
			r.Errorf("%d passes", len(passes))
		}
		r.wantQueued(0)
		r.wantOutcomes(map[Outcome]int{Matched: 10_000})
	})
}

func TestAStormOnManyResourcesIsAFewPasses(t *testing.T) {
	watch(t, func(r *rig) {
		for n := range 10_000 {
			r.send(by("dana", inFleet(n%1000), write))
		}
		passes, read := r.after(5*time.Minute), pass.Targets{}
		for _, p := range passes {
			maps.Copy(read, p.targets)
		}
		if len(passes) > 2 || len(read) != 1000 {
			r.Errorf("%d passes over %d resources", len(passes), len(read))
		}
		r.wantQueued(0)
	})
}

func TestEventsThatNeverStopHoldNoOtherBack(t *testing.T) {
	watch(t, func(r *rig) {
		count := 0
		for range 300 {
			r.send(by("dana", account, write))
			count += len(r.after(time.Second))
		}
		if count > targetBurst+int(5*time.Minute/targetInterval) {
			r.Errorf("%d passes in five minutes", count)
		}
		r.send(by("erin", inDanger, write))
		if passes := r.after(time.Second); len(passes) == 0 || !strings.Contains(passes[0].names(), "stdanger") {
			r.Errorf("%v", passes)
		}
	})
}

func TestALargeStateRestsBetweenReads(t *testing.T) {
	watch(t, func(r *rig) {
		r.play(func(result *pass.Result) { result.Report.Sources = []report.Source{{Name: "prod", Checked: 12}} })
		for range 2 {
			r.send(armsim.BlobEvent("tfstate", "prod"))
			time.Sleep(time.Second)
		}
		r.wantPasses(55*time.Second, "prod")
		r.wantPasses(5*time.Second, "prod")
		r.wantQueued(0)
	})
}

func (r *rig) wantNotices(want ...string) {
	r.Helper()
	var kinds []string
	for _, notice := range r.consumer.Ledger.Snapshot().Due(ledger.Route{MinSeverity: compare.Warning}, func(*compare.Finding) *compare.Silence { return nil }, time.Now()).Notices {
		kinds = append(kinds, notice.Kind)
	}
	if !slices.Equal(kinds, want) {
		r.Errorf("the notices are %q, want %q", kinds, want)
	}
}

func TestALastingFailureOfTheQueueIsAnnouncedOnce(t *testing.T) {
	watch(t, func(r *rig) {
		fail := func(err error) { r.locked(func() { r.receiveErr, r.polls = err, 0 }) }
		fail(errors.New("no answer"))
		r.wantPasses(noticeAfter / 2)
		fail(nil)
		r.wantPasses(time.Minute)
		r.wantNotices()

		fail(errors.New("no answer"))
		r.wantPasses(time.Hour, "") // A pass over nothing sends the notice.
		r.wantNotices("events-failing")
		r.locked(func() {
			if r.polls > 10+int(time.Hour/failingPollInterval) {
				r.Errorf("%d polls", r.polls)
			}
		})
		r.send(by("dana", account, write))
		fail(nil)
		r.wantPasses(time.Hour, "stdata by dana", "")
		r.wantNotices("events-failing", "events-recovered")
	})
}

func TestAMessageThatCannotBeDeletedIsNotRepeated(t *testing.T) {
	watch(t, func(r *rig) {
		r.locked(func() { r.deleteErr = errors.New("refused") })
		r.send(by("dana", account, write))
		r.wantPasses(time.Hour, "stdata by dana", "")
		r.wantNotices("events-failing")
		r.locked(func() { r.deleteErr = nil })
		r.wantPasses(time.Minute, "")
		r.wantQueued(0)
	})
}
