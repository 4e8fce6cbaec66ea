package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/azdrift/azdrift/internal/httpx"
)

// ErrForbidden is matched, with [errors.Is], by the error of a call that Azure
// refused with status 403.
var ErrForbidden = errors.New("forbidden")

// failure is why a call failed. The text of a read's names nothing narrower
// than its subscription, so that one cause is reported once.
type failure struct {
	text string
	// status and code are those of Azure's response, if it was an error.
	status int
	code   string
	// noResponse means that no whole response came, and malformed that it made no sense.
	noResponse, malformed bool
	// readSingly marks a short list that was held back to spare its quota.
	readSingly bool
	// deferred marks a read of children that was left for a later pass.
	deferred   bool
	retryAfter time.Duration
	cause      error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

var noFailure = &failure{}

// failureOf never returns nil, so that its fields can be asked about any error.
func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return noFailure
}

func (f *failure) transient() bool {
	return f.noResponse || f.status == http.StatusRequestTimeout || (f.status >= 500 && f.status != http.StatusNotImplemented)
}

func (f *failure) throttled() bool { return f.status == http.StatusTooManyRequests }

// refused is for a read that lacks its right, is outside the identity's reach, or is not served.
func (f *failure) refused() bool {
	return f.status == http.StatusForbidden || f.code == "SubscriptionNotFound" || f.code == "InvalidAuthenticationTokenTenant" || f.unserved()
}

// unserved is for a type or API version that this cloud or subscription does not have.
func (f *failure) unserved() bool {
	return slices.Contains([]string{
		"InvalidApiVersionParameter", "InvalidResourceNamespace", "InvalidResourceType", "MissingSubscriptionRegistration", "NoRegisteredProviderFound",
	}, f.code)
}

func (f *failure) staleToken() bool {
	return f.status == http.StatusUnauthorized && (f.code == "ExpiredAuthenticationToken" || f.code == "InvalidAuthenticationToken")
}

// gone leaves out every other 404: that of a subscription, or of a proxy, says
// nothing about the resource.
func (f *failure) gone() bool {
	return f.notFound("ResourceNotFound", "StorageAccountNotFound", "ResourceGroupNotFound", "ParentResourceNotFound")
}

// deleted adds what providers answer to a GET of one resource. To a list, those
// codes would mean an unknown route.
func (f *failure) deleted() bool {
	return f.gone() || f.notFound("NotFound", "NamespaceNotFound", "UserErrorGenericResourceNotFound",
		"ContainerNotFound", "ShareNotFound", "QueueNotFound", "TableNotFound", "MessagingEntityNotFound", "EntityNotFound",
		"VaultNotFound", "KeyNotFound", "SecretNotFound")
}

// unknownRoute is for a list: see deleted.
func (f *failure) unknownRoute() bool { return f.deleted() && !f.gone() }

// missing is any 404 of a service's own. Their codes are not published, so one that
// is not known counts only for what a whole list lacks too. So does SubscriptionNotFound,
// which a topic may say of its own subscriptions.
func (f *failure) missing() bool {
	return f.status == http.StatusNotFound && f.code != "" && !f.unserved()
}

func (f *failure) notFound(codes ...string) bool {
	return f.status == http.StatusNotFound && slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, f.code) })
}

func interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &failure{text: "time ran out before Azure answered", cause: ctx.Err()}
	}
	return &failure{text: "stopped before Azure answered", cause: ctx.Err()}
}

func (op operation) scope() string {
	if op.isGraph() {
		return "Resource Graph"
	}
	return cmp.Or(string(op.target), "subscription "+op.subscription)
}

func (op operation) throttled() *failure {
	return &failure{
		text:   op.scope() + ": Azure is throttling requests (429) for longer than azdrift can wait; try again in a few minutes",
		status: http.StatusTooManyRequests,
	}
}

func (op operation) malformed(what string) *failure {
	return &failure{text: op.scope() + ": " + what, malformed: true}
}

// errUnexpected is a decoder's error for a body that is not what was asked for.
var errUnexpected = errors.New("unexpected body")

func (op operation) networkFailure(host string, err error) *failure {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return op.malformed(fmt.Sprintf("Azure's answer is larger than the limit of %d MiB", maxBodySize>>20))
	}
	return &failure{text: fmt.Sprintf("no answer from %s: %s", host, httpx.Describe(err)), noResponse: true}
}

// nonRetriable stops the SDK's retry policy.
type nonRetriable struct{ error }

func (e nonRetriable) Unwrap() error { return e.error }

// NonRetriable is the SDK's marker.
func (nonRetriable) NonRetriable() {}

var errorCode = regexp.MustCompile(`^[\w.]{1,80}$`)

// refusedAction is compiled when needed: a counted repeat is slow to compile.
var refusedAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`perform action '([\w./]{1,200})'`) })

// statusFailure starts the failure for an error response. It drops a code that is unsafe to print.
func statusFailure(status int, code string) *failure {
	if !errorCode.MatchString(code) {
		code = ""
	}
	return &failure{status: status, code: code}
}

// label is the status and code, as messages give them.
func (f *failure) label() string { return strings.TrimSpace(fmt.Sprint(f.status, " ", f.code)) }

// responseFailure explains a response that is not a success.
func (op operation) responseFailure(response *http.Response) *failure {
	var body struct {
		Error struct{ Code, Message string }
		// Some providers leave out the wrapper.
		Code, Message string
	}
	// Without a readable body, the status alone is reported.
	_ = runtime.UnmarshalAsJSON(response, &body)
	f := statusFailure(response.StatusCode, cmp.Or(response.Header.Get("x-ms-error-code"), body.Error.Code, body.Code))
	f.retryAfter = httpx.RetryAfter(response.Header)
	f.text = fmt.Sprintf("%s: %s (%s)", op.scope(), op.reason(f, cmp.Or(body.Error.Message, body.Message)), f.label())
	switch f.status {
	case http.StatusForbidden:
		f.cause = ErrForbidden
	case http.StatusTooManyRequests:
		f.text = op.throttled().text
	}
	return f
}

func (op operation) reason(f *failure, message string) string {
	switch {
	case f.status == http.StatusForbidden && (f.code == "" || f.code == "AuthorizationFailed"):
		if named := refusedAction().FindStringSubmatch(message); named != nil && op.isWrite() && !strings.EqualFold(named[1], op.action) {
			return "the identity lacks the right " + named[1]
		}
		return fmt.Sprintf("the identity lacks the right %s, which the %s role has", op.action, op.role)
	case f.notFound("SubscriptionNotFound"):
		return "Azure knows no such subscription for this identity; the tenant or the cloud is probably wrong"
	case f.code == "InvalidAuthenticationTokenTenant":
		return "the subscription belongs to another tenant than the one signed in to; check ARM_TENANT_ID"
	case f.status == http.StatusUnauthorized:
		return "Azure does not accept the token; check the tenant, the cloud and this machine's clock"
	case f.code == "MissingSubscriptionRegistration":
		namespace, _, _ := strings.Cut(op.action, "/")
		return "the provider " + namespace + " is not registered in the subscription, and azdrift registers none"
	case f.status/100 == 3:
		return "the answer is a redirect, which azdrift does not follow; check resource_manager and any proxy"
	case op.isWrite() && message != "":
		// Only Azure's own words say what stands in the way of a change.
		return oneLine(message)
	case op.isWrite():
		return "Azure did not accept the change"
	}
	return "Azure did not serve " + op.action
}

// oneLine makes Azure's text short and safe to print.
func oneLine(text string) string {
	const maxLength = 400
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(line) > maxLength {
		return string(line[:maxLength]) + "..."
	}
	return string(line)
}
