// Package azure reads live resources from Azure Resource Manager, and makes the
// few changes that azdrift can be told to make: locks and redundancy changes.
//
// Only [Client.PutLock], [Client.DeleteLock], [Client.StartConversion] and
// [Client.UpdateSKU] change a resource, only [Container.Put] and
// [Container.Lease] a blob, and only a [Queue] its messages. Every error, and every
// [compare.Live.Problem], is one line that holds no secret.
package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/parallel"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 2 * time.Minute

// Options configure a [Client]. The zero value is ready to use.
type Options struct {
	// Cloud is one of [Clouds]. Empty follows ARM_ENVIRONMENT, or else is public.
	Cloud string
	// Credential is one of [Credentials]. Empty is "default".
	Credential string
	// ResourceManager replaces the cloud's ARM endpoint with another https URL.
	ResourceManager string
	// Authority replaces the cloud's sign-in endpoint with another https URL,
	// and turns instance discovery off.
	Authority string
	// Getenv reads the ARM_ and AZURE_ variables. Nil is [os.Getenv].
	Getenv func(string) string
	// HTTPClient sends the requests, if set. Redirects are never followed.
	HTTPClient *http.Client
	// Logger gets a line for each request, at debug level, if set.
	Logger *slog.Logger
	// Timeout bounds one call to Azure, with its retries and waits.
	Timeout time.Duration
	// ThrottleWait, if set, bounds how long an [Inventory] or a list of locks waits
	// for a throttled subscription, so that news of the others is not held up.
	ThrottleWait time.Duration
	// OnRequest, if set, is told of each request to ARM, from many goroutines.
	// The status is 0 if no answer came.
	OnRequest func(method string, status int)
}

// Client talks to one Azure cloud as one identity. It is safe for concurrent
// use, and should be kept: it remembers tokens, who is being throttled, and how
// much of each quota it has used.
type Client struct {
	endpoint   *url.URL
	tokens     *tokenCache
	tokenScope string
	options    arm.ClientOptions
	pipeline   runtime.Pipeline
	pacer      *pacer
	blobs      blobAccess
	logger     *slog.Logger

	timeout, retryDelay, throttleWait time.Duration

	passes     atomic.Int64
	graphUsage parallel.OnceMap[*compare.Type, *graphUsage]
}

var clouds = []struct {
	name          string
	configuration *cloud.Configuration
	// aliases are what else Terraform takes in ARM_ENVIRONMENT.
	aliases []string
}{
	{"public", &cloud.AzurePublic, []string{"global"}},
	{"usgovernment", &cloud.AzureGovernment, []string{"usgovernmentl4", "usgovernmentl5", "dod"}},
	{"china", &cloud.AzureChina, nil},
}

// Clouds lists the valid values of [Options.Cloud].
func Clouds() []string {
	var names []string
	for _, c := range clouds {
		names = append(names, c.name)
	}
	return names
}

// New checks the options and returns a client. It makes no network call, and
// credentials are first looked for when a call needs them.
func New(o Options) (*Client, error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	o.Credential = cmp.Or(o.Credential, credentialDefault)
	if !slices.Contains(Credentials(), o.Credential) {
		return nil, fmt.Errorf("unknown credential %q; use one of %s", o.Credential, strings.Join(Credentials(), ", "))
	}
	if o.Timeout < 0 {
		return nil, errors.New("the timeout is negative")
	}
	configuration, err := cloudConfiguration(o)
	if err != nil {
		return nil, err
	}
	service := configuration.Services[cloud.ResourceManager]
	c := &Client{
		tokenScope:   service.Audience + "/.default",
		logger:       cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
		timeout:      cmp.Or(o.Timeout, DefaultTimeout),
		retryDelay:   firstRetryDelay,
		throttleWait: o.ThrottleWait,
	}
	if c.endpoint, err = httpsURL("resource_manager", service.Endpoint); err != nil {
		return nil, err
	}
	c.pacer = newPacer(isAzure(c.endpoint))
	web := newHTTPClient(o.HTTPClient)
	c.tokens = newTokenCache(&signIn{
		credential: o.Credential, env: o.Getenv, cloud: configuration, privateAuthority: o.Authority != "",
		web: web, logger: c.logger, retryDelay: c.retryDelay,
	})
	c.blobs = newBlobAccess(o, &transport{web: web, logger: c.logger, blob: true})
	c.options = arm.ClientOptions{
		ClientOptions: policy.ClientOptions{
			Cloud:     configuration,
			Transport: &transport{web: web, logger: c.logger, onRequest: o.OnRequest},
			// Retry options come with each call. See session.call.
			PerRetryPolicies: []policy.Policy{c.pacer},
		},
		// Left on, even a read could register a provider, which is a write.
		DisableRPRegistration: true,
	}
	generic, err := arm.NewClient("azdrift", "v1.0.0", c.tokens, &c.options)
	if err != nil {
		return nil, fmt.Errorf("set up the Azure client: %w", err)
	}
	c.pipeline = generic.Pipeline()
	return c, nil
}

func isAzure(endpoint *url.URL) bool {
	for _, c := range clouds {
		known := strings.TrimRight(c.configuration.Services[cloud.ResourceManager].Endpoint, "/")
		if strings.EqualFold(known, "https://"+endpoint.Hostname()) {
			return true
		}
	}
	return false
}

func cloudConfiguration(o Options) (cloud.Configuration, error) {
	base, err := namedCloud(o)
	if err != nil {
		return cloud.Configuration{}, err
	}
	service := base.Services[cloud.ResourceManager]
	if o.ResourceManager != "" {
		service.Endpoint = strings.TrimRight(o.ResourceManager, "/")
	}
	if o.Authority != "" {
		if _, err := httpsURL("authority", o.Authority); err != nil {
			return cloud.Configuration{}, err
		}
		base.ActiveDirectoryAuthorityHost = o.Authority
		if o.ResourceManager != "" {
			// A cloud with its own sign-in does not know Microsoft's audiences.
			service.Audience = service.Endpoint
		}
	}
	base.Services = map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: service}
	return base, nil
}

func namedCloud(o Options) (cloud.Configuration, error) {
	setting, name := "cloud", o.Cloud
	if name == "" {
		setting, name = "ARM_ENVIRONMENT", cmp.Or(environment(o.Getenv).get("ARM_ENVIRONMENT"), "public")
	}
	for _, c := range clouds {
		if lower := strings.ToLower(name); lower == c.name || slices.Contains(c.aliases, lower) {
			return *c.configuration, nil
		}
	}
	if o.Cloud == "" && o.ResourceManager != "" && o.Authority != "" {
		// ARM_ENVIRONMENT names a private cloud, and both endpoints are given.
		return cloud.AzurePublic, nil
	}
	return cloud.Configuration{}, fmt.Errorf("unknown %s; use one of %s", setting, strings.Join(Clouds(), ", "))
}

// httpsURL does not quote a bad URL, which may hold a password.
func httpsURL(setting, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fmt.Errorf("%s must be an https URL with no user name and no query", setting)
	}
	return u, nil
}

// SignIn gets a token for Resource Manager, and makes no other call.
func (c *Client) SignIn(ctx context.Context) error { return c.newSession().signIn(ctx) }
