package armsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Fault says which requests go wrong, and how. Matching fields left at zero
// match everything, and paths are matched without regard to case. A request
// suffers only the first fault that matches it.
type Fault struct {
	// SignIn matches token requests instead of ARM requests.
	SignIn bool
	Method string
	// Path matches any part of the path; PathSuffix only its end.
	Path, PathSuffix string
	// Page matches one page of a list, counting from 1. A request that is not
	// for a list counts as page 1.
	Page int
	// Skip lets that many matching requests through first.
	Skip int
	// Times is how many requests suffer the fault; 0 means all.
	Times int

	// Stall holds the request for this long, or until the client gives up.
	Stall time.Duration
	// Status answers with an error of this status, Code and Message.
	Status        int
	Code, Message string
	// Header is added to the answer, error or not.
	Header http.Header
	// Reset drops the connection without an answer.
	Reset bool
	// AfterWrite lets the request take effect before Status or Reset strikes.
	AfterWrite bool
	// CutOff drops the connection halfway through the body.
	CutOff bool
	// NextLink replaces a list's nextLink.
	NextLink string
	// LoopNextLink makes a page name itself as the next.
	LoopNextLink bool
	// EmptyPage answers a list with no resources and a nextLink to the rest.
	EmptyPage bool
}

// Throttled is a 429 with Retry-After, for the next so many ARM requests.
func Throttled(times int, retryAfter time.Duration) Fault {
	return Fault{
		Times:  times,
		Status: http.StatusTooManyRequests,
		Code:   "TooManyRequests",
		Header: http.Header{"Retry-After": {strconv.Itoa(int(retryAfter.Seconds()))}},
	}
}

// Unregistered is the 409 that makes the SDK register a resource provider,
// unless it was told not to. It strikes every GET for that namespace.
func Unregistered(namespace string) Fault {
	return Fault{
		Method:  http.MethodGet,
		Path:    "/providers/" + namespace + "/",
		Status:  http.StatusConflict,
		Code:    "MissingSubscriptionRegistration",
		Message: "The subscription is not registered to use namespace '" + namespace + "'.",
	}
}

type activeFault struct {
	Fault
	matched int
}

// Inject adds a fault. The function returned removes it.
func (s *Server) Inject(fault Fault) (remove func()) {
	return addUntilRemoved(&s.mu, &s.faults, &activeFault{Fault: fault})
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// takeFault counts a request against the faults that match it, and returns the first that strikes.
func takeFault(faults []*activeFault, matches func(*Fault) bool) Fault {
	for _, f := range faults {
		if !matches(&f.Fault) {
			continue
		}
		f.matched++
		if f.matched > f.Skip && (f.Times == 0 || f.matched <= f.Skip+f.Times) {
			return f.Fault
		}
	}
	return Fault{}
}

func (c *call) matches(f *Fault) bool {
	path := strings.ToLower(c.URL.EscapedPath())
	return f.SignIn == c.signIn && !strings.HasSuffix(path, discoveryPath) &&
		(f.Method == "" || f.Method == c.Method) &&
		strings.Contains(path, strings.ToLower(f.Path)) &&
		strings.HasSuffix(path, strings.ToLower(f.PathSuffix)) &&
		(f.Page == 0 || f.Page == c.cursor.pagesRead+1)
}

// apply runs the request, unless the fault stops it first.
func (f *Fault) apply(run func() *reply) *reply {
	if f.Status == 0 && !f.Reset {
		return run()
	}
	if f.AfterWrite {
		run()
	}
	code := cmp.Or(f.Code, strings.ReplaceAll(http.StatusText(f.Status), " ", ""))
	message := cmp.Or(f.Message, http.StatusText(f.Status)+".")
	if f.SignIn {
		return signInFailure(f.Status, code, message)
	}
	return failure(f.Status, code, "%s", message)
}

func addUntilRemoved[T any](mu *sync.Mutex, list *[]*T, added *T) (remove func()) {
	mu.Lock()
	defer mu.Unlock()
	*list = append(*list, added)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		*list = slices.DeleteFunc(*list, func(item *T) bool { return item == added })
	}
}
