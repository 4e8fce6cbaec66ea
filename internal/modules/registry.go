package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/azdrift/azdrift/internal/checkout"
	"github.com/azdrift/azdrift/internal/httpx"
)

const (
	maxAnswerBytes = 16 << 20
	answerTimeout  = time.Minute
)

var pinned = regexp.MustCompile(`^\s*=?\s*v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)\s*$`)

// fromRegistry returns a tree labelled with the module's subdirectory.
func (f *Fetcher) fromRegistry(ctx context.Context, m registryModule, call Call) (tree checkout.Tree, err error) {
	var chosen string
	if parts := pinned.FindStringSubmatch(call.Version); parts != nil {
		chosen = parts[1] // The cache may have it, and then the registry is not needed.
	} else if chosen, err = f.bestVersion(ctx, m, call.Version); err != nil {
		return tree, fmt.Errorf("%s: %w", m, err)
	}
	chosen = strings.TrimPrefix(chosen, "v")
	tree, err = f.cache.Keep(ctx, m.String()+" "+chosen, "", func(ctx context.Context, w *checkout.Writer) (string, error) {
		return f.download(ctx, w, m, chosen, call)
	})
	if err != nil {
		return tree, fmt.Errorf("%s %s: %w", m, chosen, err)
	}
	return tree, nil
}

// bestVersion returns the newest that fits, spelled as the registry spells it.
// As in Terraform, a pre-release must be asked for by name.
func (f *Fetcher) bestVersion(ctx context.Context, m registryModule, constraint string) (string, error) {
	allowed, err := version.NewConstraint(cmp.Or(strings.TrimSpace(constraint), ">= 0"))
	if err != nil {
		return "", unsupported("its version is not a valid constraint")
	}
	listed, err := f.askModule(ctx, m, "versions")
	if err != nil {
		return "", err
	}
	var list struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	if json.Unmarshal(listed.body, &list) != nil || len(list.Modules) == 0 {
		return "", errNotRegistry
	}
	var best *version.Version
	for _, entry := range list.Modules[0].Versions {
		v, err := version.NewVersion(entry.Version)
		if err != nil || !allowed.Check(v) || v.Prerelease() != "" && !pinned.MatchString(constraint) {
			continue
		}
		if best == nil || v.GreaterThan(best) {
			best = v
		}
	}
	if best == nil {
		return "", fmt.Errorf("no version fits %s", allowed)
	}
	return best.Original(), nil
}

func (f *Fetcher) download(ctx context.Context, w *checkout.Writer, m registryModule, chosen string, call Call) (subdir string, err error) {
	spelled, err := f.bestVersion(ctx, m, chosen)
	if err != nil {
		return "", err
	}
	pointer, err := f.askModule(ctx, m, spelled+"/download")
	if err != nil {
		return "", err
	}
	var body struct{ Location string }
	_ = json.Unmarshal(pointer.body, &body) // Most registries send only the header.
	address, subdir := splitSubdir(cmp.Or(body.Location, pointer.location))
	if address == "" {
		return "", errNotRegistry
	}
	if call.Local = false; isGit(address) {
		remote, err := call.remote(address)
		if err != nil {
			return "", err
		}
		return subdir, w.Git(ctx, remote)
	}
	archive, err := pointer.from.Parse(address)
	if err != nil {
		return "", errNotRegistry
	}
	return subdir, f.unpack(ctx, w, m, archive)
}

func (f *Fetcher) unpack(ctx context.Context, w *checkout.Writer, m registryModule, archive *url.URL) error {
	name, query := archive.Path, archive.Query()
	if format := query.Get("archive"); format != "" {
		query.Del("archive")
		name, archive.RawQuery = "."+format, query.Encode()
	}
	// HCP Terraform's links have no extension, and lead to a gzipped tar.
	extract := w.TarGz
	if strings.HasSuffix(name, ".zip") {
		extract = w.Zip
	}
	response, err := f.get(ctx, m, archive)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := extract(ctx, response.Body); err != nil {
		return fmt.Errorf("its archive: %w", err)
	}
	return nil
}

var errNotRegistry = errors.New("the answer is not a module registry's")

// answer is what a registry said, and from where.
type answer struct {
	body     []byte
	location string
	from     *url.URL
}

func discoveryURL(m registryModule) *url.URL {
	return &url.URL{Scheme: "https", Host: m.host, Path: "/.well-known/terraform.json"}
}

// askModule finds the registry's API by service discovery, and asks it about a module.
func (f *Fetcher) askModule(ctx context.Context, m registryModule, what string) (answer, error) {
	discovered, err := f.ask(ctx, m, discoveryURL(m))
	if err != nil {
		return answer{}, err
	}
	var services struct {
		Modules string `json:"modules.v1"`
	}
	if json.Unmarshal(discovered.body, &services) != nil || services.Modules == "" {
		return answer{}, errNotRegistry
	}
	base, err := discovered.from.Parse(services.Modules)
	if err != nil {
		return answer{}, errNotRegistry
	}
	return f.ask(ctx, m, base.JoinPath(m.path, what))
}

// ask puts each question once in a pass.
func (f *Fetcher) ask(ctx context.Context, m registryModule, link *url.URL) (answer, error) {
	return f.answers.Do(m.host+" "+link.String(), func() (answer, error) {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		response, err := f.get(ctx, m, link)
		if err != nil {
			return answer{}, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(httpx.Body(http.MaxBytesReader(nil, response.Body, maxAnswerBytes)))
		return answer{body, response.Header.Get("X-Terraform-Get"), response.Request.URL}, err
	})
}

func (f *Fetcher) get(ctx context.Context, m registryModule, link *url.URL) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return nil, errNotRegistry
	}
	token, err := f.token(m.host)
	if err != nil {
		return nil, err
	}
	if !token.IsZero() && httpx.Origin(link) == httpx.Origin(discoveryURL(m)) {
		request.Header.Set("Authorization", "Bearer "+token.Reveal())
	}
	response, err := f.cache.Web().Do(request)
	if err != nil {
		return nil, httpx.Describe(err)
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	_ = response.Body.Close() // It was not needed.
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return nil, fmt.Errorf("not found, or the token for %s may not read it: %w", m.host, httpx.Status(response))
	}
	return nil, httpx.Status(response)
}
