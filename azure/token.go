package azure

import (
	"context"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

const (
	// A token is renewed this long before it expires,
	renewalMargin = 5 * time.Minute
	// but no more often than this while it lasts.
	renewalInterval = 30 * time.Second
)

// tokenCache lets all SDK clients share one sign-in. Without it, the Azure CLI
// would be run once for each of them.
type tokenCache struct {
	source azcore.TokenCredential
	turn   semaphore
	tokens map[string]cachedToken
}

type cachedToken struct {
	azcore.AccessToken
	renewAt time.Time
}

func newTokenCache(source azcore.TokenCredential) *tokenCache {
	return &tokenCache{source: source, turn: make(semaphore, 1), tokens: map[string]cachedToken{}}
}

func (c *tokenCache) forget(ctx context.Context) {
	if c.turn.acquire(ctx) == nil {
		defer c.turn.release()
		clear(c.tokens)
	}
}

// GetToken implements the SDK's TokenCredential.
func (c *tokenCache) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if err := c.turn.acquire(ctx); err != nil {
		return azcore.AccessToken{}, err
	}
	defer c.turn.release()

	scopes := strings.Join(request.Scopes, " ")
	cached := c.tokens[scopes]
	// Claims mean that Azure has revoked the token.
	usable := func() bool { return request.Claims == "" && time.Now().Before(cached.ExpiresOn) }
	if usable() && time.Now().Before(cached.renewAt) {
		return cached.AccessToken, nil
	}
	fresh, err := c.source.GetToken(ctx, request)
	if err == nil {
		cached.AccessToken = fresh
	} else if !usable() {
		delete(c.tokens, scopes)
		return azcore.AccessToken{}, err
	}
	renewAt := cached.ExpiresOn.Add(-renewalMargin)
	if !cached.RefreshOn.IsZero() {
		renewAt = cached.RefreshOn
	}
	cached.renewAt = time.Now().Add(max(time.Until(renewAt), renewalInterval))
	c.tokens[scopes] = cached
	return cached.AccessToken, nil
}
