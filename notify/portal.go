package notify

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

const (
	publicPortal = "https://portal.azure.com"
	maxLinkBytes = 1000
)

// link leads out of a message. Its JSON is PagerDuty's.
type link struct {
	Title string `json:"text"`
	URL   string `json:"href"`
	// field names it for programs.
	field string
}

// plainURL has nothing that could end a link's markup early.
var plainURL = regexp.MustCompile(`^https://[\w.:/?#&=%+~@$,;-]+$`)

// links leaves out an address that is empty or unfit.
func links(portal, code string) (all []link) {
	if portal != "" {
		all = append(all, link{"Open in portal", portal, "portal_url"})
	}
	if len(code) <= maxLinkBytes && plainURL.MatchString(code) {
		all = append(all, link{"Open the code", code, "code_url"})
	}
	return all
}

// portal is the address of an Azure portal, without a final slash.
type portal string

func newPortal(address string) (portal, error) {
	u, err := url.Parse(cmp.Or(address, publicPortal))
	if err != nil || u.Scheme != "https" || u.Host == "" {
		return "", errors.New("the portal URL must start with https:// and a host")
	}
	base := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}
	return portal(base.String()), nil
}

// link returns the page of a resource, or "" if id is not an ARM id.
func (p portal) link(id string) string {
	if armid.ID(id).Subscription() == "" {
		return ""
	}
	link := string(p) + "/#resource" + armid.ID(id).Path()
	if len(link) > maxLinkBytes {
		return ""
	}
	return link
}

// findingLink leads to the resource group when the resource is gone and has no page.
func (p portal) findingLink(f compare.Finding) string {
	id := armid.ID(f.ID)
	for f.Outcome == compare.Create && id.Type() != "" {
		id = id.Parent()
	}
	return p.link(string(id))
}
