package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/httpx"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tftoken"
	"github.com/azdrift/azdrift/internal/wildcard"
)

func init() { register(listHCP, "hcp") }

const (
	hcpPageSize      = 100
	maxHCPAnswerSize = 16 << 20
)

var (
	hcpPath = regexp.MustCompile(`^/([\w-]+)(?:/([\w*-]*))?$`)

	errHCPForm   = errors.New("not a URL such as hcp://app.terraform.io/ORGANIZATION/WORKSPACE; the token goes in the environment")
	errHCPAnswer = &Error{message: "the answer is not that of HCP Terraform or Terraform Enterprise", hint: "Check the host, and any proxy."}
)

// hcp is one organisation in HCP Terraform or Terraform Enterprise.
type hcp struct {
	web                *web
	api                *url.URL
	host, organization string
}

type hcpLink struct {
	Data struct{ ID, Type string }
}

type hcpWorkspace struct {
	ID         string
	Attributes struct {
		Name   string
		Locked bool
	}
	Relationships struct {
		// StateVersion is nil if the server does not say, and has no id if there is none.
		StateVersion *hcpLink `json:"current-state-version"`
		LockedBy     hcpLink  `json:"locked-by"`
	}
}

func listHCP(ctx context.Context, u *url.URL, options Options) ([]Entry, error) {
	parts := hcpPath.FindStringSubmatch(u.Path)
	if parts == nil || u.User != nil || u.RawQuery != "" {
		return nil, errHCPForm
	}
	token, err := tftoken.Find(u.Host, options.Environ)
	if err != nil {
		return nil, err
	}
	if token.IsZero() {
		return nil, &Error{message: "no token for " + u.Host, hint: "Set " + tftoken.Variable(u.Host) + ", or run `terraform login`."}
	}
	api := &url.URL{Scheme: "https", Host: u.Host, Path: "/api/v2"}
	h := &hcp{web: newWeb(options, api, "Bearer "+token.Reveal()), api: api, host: u.Host, organization: parts[1]}
	h.web.client.Transport = rateLimited{cmp.Or(h.web.client.Transport, http.DefaultTransport), h.web.origin}
	switch pattern := parts[2]; {
	case pattern == "":
		return h.list(ctx, "*")
	case strings.Contains(pattern, "*"):
		return h.list(ctx, pattern)
	default:
		workspace, err := h.workspace(ctx, pattern)
		if err != nil {
			return nil, err
		}
		return []Entry{h.entry(ctx, workspace)}, nil
	}
}

func (h *hcp) list(ctx context.Context, pattern string) ([]Entry, error) {
	var entries []Entry
	// A workspace that is created meanwhile pushes another onto two pages.
	seen := map[string]bool{}
	for number := 1; number != 0; {
		var page struct {
			Data []hcpWorkspace
			Meta struct {
				Pagination struct {
					Next int `json:"next-page"`
				}
			}
		}
		u := h.api.JoinPath("organizations", h.organization, "workspaces")
		u.RawQuery = url.Values{"page[number]": {strconv.Itoa(number)}, "page[size]": {strconv.Itoa(hcpPageSize)}}.Encode()
		if err := h.get(ctx, u, &page, "There is no such organization, or the token may not see it."); err != nil {
			return nil, err
		}
		for _, workspace := range page.Data {
			name := workspace.Attributes.Name
			if workspace.ID == "" || name == "" {
				return nil, errHCPAnswer
			}
			if seen[name] || !wildcard.Match(pattern, name) {
				continue
			}
			seen[name] = true
			entry := h.entry(ctx, workspace)
			if entry.Name = name; workspace.Relationships.StateVersion != nil && entry.Version == "" {
				entry.Skip = skipEmpty
			}
			entries = append(entries, entry)
		}
		next := page.Meta.Pagination.Next
		switch {
		case next != 0 && next != number+1:
			return nil, errHCPAnswer
		case len(entries) > MaxEntries:
			return nil, errTooMany
		}
		number = next
	}
	return entries, nil
}

func (h *hcp) workspace(ctx context.Context, name string) (hcpWorkspace, error) {
	var answer struct{ Data hcpWorkspace }
	err := h.get(ctx, h.api.JoinPath("organizations", h.organization, "workspaces", name), &answer,
		"There is no such workspace, or the token may not see it.")
	if err == nil && answer.Data.ID == "" {
		err = errHCPAnswer
	}
	return answer.Data, err
}

func (h *hcp) entry(ctx context.Context, workspace hcpWorkspace) Entry {
	name, status := workspace.Attributes.Name, h.status(ctx, workspace)
	return Entry{
		Where: "hcp://" + h.host + "/" + h.organization + "/" + name, Workspace: name, Status: status,
		object: hcpObject{hcp: h, id: workspace.ID, name: name, listed: status},
	}
}

func (h *hcp) status(ctx context.Context, workspace hcpWorkspace) Status {
	status := Status{Held: workspace.Attributes.Locked}
	if link := workspace.Relationships.StateVersion; link != nil {
		status.Version = link.Data.ID
	}
	// A lock has no time of its own, but the run that took it has.
	if holder := workspace.Relationships.LockedBy.Data; status.Held && holder.Type == "runs" {
		var run struct {
			Data struct {
				Attributes struct {
					Times struct {
						Planning time.Time `json:"planning-at"`
					} `json:"status-timestamps"`
				}
			}
		}
		if h.get(ctx, h.api.JoinPath("runs", url.PathEscape(holder.ID)), &run, "") == nil {
			status.HeldSince = run.Data.Attributes.Times.Planning
		}
	}
	return status
}

// get decodes an answer of the API. notFound is the hint for a 404, which is
// also how the API refuses a right.
func (h *hcp) get(ctx context.Context, u *url.URL, answer any, notFound string) error {
	response, err := h.web.get(ctx, u, http.Header{"Accept": {"application/vnd.api+json"}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return statusError(response, notFound)
	case http.StatusUnauthorized:
		return statusError(response, "The token for "+h.host+" is wrong or has expired.")
	default:
		return statusError(response, "")
	}
	body, err := io.ReadAll(httpx.Body(http.MaxBytesReader(nil, response.Body, maxHCPAnswerSize)))
	if err == nil && json.Unmarshal(body, answer) != nil {
		return errHCPAnswer
	}
	return err
}

type hcpObject struct {
	hcp      *hcp
	id, name string
	listed   Status
}

func (o hcpObject) stat(ctx context.Context) (Status, error) {
	workspace, err := o.hcp.workspace(ctx, o.name)
	return o.hcp.status(ctx, workspace), err
}

func (o hcpObject) read(ctx context.Context, known string, keep prior.Keep) (*State, Status, error) {
	var version struct {
		Data struct {
			ID         string
			Attributes struct {
				Download string `json:"hosted-state-download-url"`
			}
		}
	}
	status := o.listed
	err := o.hcp.get(ctx, o.hcp.api.JoinPath("workspaces", url.PathEscape(o.id), "current-state-version"), &version,
		"The workspace has no state yet, or the token lacks the right to read state versions.")
	if err != nil {
		return nil, status, err
	}
	if status.Version = version.Data.ID; known != "" && known == status.Version {
		return nil, status, nil
	}
	download, err := o.hcp.api.Parse(version.Data.Attributes.Download)
	switch {
	case version.Data.Attributes.Download == "":
		return nil, status, &Error{message: "its current state version has no content to download yet"}
	case err != nil:
		return nil, status, errHCPAnswer
	case download.Scheme != "https":
		return nil, status, asError(httpx.ErrDowngrade)
	}
	response, err := o.hcp.web.get(ctx, download, http.Header{})
	if err != nil {
		return nil, status, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, status, statusError(response, "The token needs the right to read state versions.")
	}
	read, err := readSized(response.Body, response.ContentLength, keep)
	return read, status, err
}
