package settings

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/httpx"
)

// FollowsBackend reports whether the state is to be found through the configuration.
func (s *Source) FollowsBackend() bool {
	return s.State == "" && s.StateEnv == "" && len(s.StateCommand) == 0
}

// IsAssignment tells KEY=VALUE from a file's path in backend_config, as Terraform does.
func IsAssignment(item string) bool { return strings.Contains(item, "=") }

// RepoURL returns the address of the source's repository.
func (s *Source) RepoURL() (*url.URL, error) {
	u, err := url.Parse(s.Repo)
	switch {
	case err == nil && u.Scheme == "file" && u.Path != "" && (u.Host == "" || u.Host == "localhost"):
	case err == nil && httpx.IsSecure(u):
	default:
		return nil, errors.New("repo must be an https:// URL, or file:// and an absolute path; SSH is not supported")
	}
	if u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("repo takes no ? or #; the branch goes in ref")
	}
	return u, nil
}

// splitGlob moves the part of tf_dir from its first wildcard on into Pattern.
func (s *Source) splitGlob() {
	dir := filepath.ToSlash(s.TFDir)
	if !strings.ContainsAny(dir, "*{") {
		return
	}
	fixed := strings.LastIndex(dir[:strings.IndexAny(dir, "*{?[")], "/") + 1
	s.TFDir, s.Pattern = filepath.Clean(dir[:fixed]), strings.TrimSuffix(dir[fixed:], "/")
}

var hostAndPort = regexp.MustCompile(`^[\w.:\[\]-]+$`)

// CheckHosts accepts host names, each with a port or without.
func CheckHosts(hosts ...string) error {
	if slices.ContainsFunc(hosts, func(host string) bool { return !hostAndPort.MatchString(host) }) {
		return errors.New("takes a host such as git.example.com, with no scheme, path or wildcard")
	}
	return nil
}

func (s *Source) checkDiscovery() error {
	switch {
	case s.TFDir == "" && s.FetchModules:
		return errors.New("fetch_modules needs tf_dir")
	case len(s.BackendConfig) > 0 && !s.FollowsBackend() && !s.hasManyStatesAndRoots():
		return errors.New("backend_config is for finding the state, which this source names already")
	case s.Pattern != "" && !s.FollowsBackend() && !s.hasManyStatesAndRoots() && !namesRoot(s.State) && (len(s.StateCommand) == 0 || s.Repo != ""):
		return errors.New("each root module of a glob in tf_dir has its own state, so give a container, a glob, " + Dir + " or " + Root + ", or leave the state out")
	case s.Repo == "" && s.Ref != "":
		return errors.New("ref needs repo")
	}
	return cmp.Or(s.checkToken(), s.checkRepository())
}

func (s *Source) checkToken() error {
	switch hasToken := s.TokenEnv != "" || s.TokenFile != ""; {
	case s.TokenEnv != "" && s.TokenFile != "":
		return errors.New("takes only one of token_env and token_file")
	case hasToken && s.Repo == "" && s.TokenHost == "":
		return errors.New("a token needs repo or token_host, to say which host it is for")
	case s.TokenHost != "" && CheckHosts(s.TokenHost) != nil:
		return errors.New("token_host " + CheckHosts(s.TokenHost).Error())
	case CheckHosts(s.TrustHosts...) != nil:
		return errors.New("trust_hosts " + CheckHosts(s.TrustHosts...).Error())
	}
	return checkSecretSource("token", s.TokenEnv, s.TokenFile)
}

func (s *Source) checkRepository() error {
	if s.Repo == "" {
		return nil
	}
	u, err := s.RepoURL()
	if err != nil {
		return err
	}
	s.TokenHost = cmp.Or(s.TokenHost, u.Host)
	paths := slices.Concat([]string{s.TFDir}, s.VarFiles, slices.DeleteFunc(slices.Clone(s.BackendConfig), IsAssignment))
	if slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsLocal(path) && !strings.HasPrefix(path, Dir) }) {
		return errors.New("with repo, the paths in tf_dir, var_files and backend_config must stay inside the repository")
	}
	return nil
}

// resolveConfiguration leaves the paths in a repository as they are.
func (s *Settings) resolveConfiguration(source *Source) {
	if source.Repo != "" {
		return
	}
	source.TFDir = s.resolve(source.TFDir)
	for i, file := range source.VarFiles {
		source.VarFiles[i] = s.resolveTemplate(file)
	}
	for i, item := range source.BackendConfig {
		if !IsAssignment(item) {
			source.BackendConfig[i] = s.resolveTemplate(item)
		}
	}
}
