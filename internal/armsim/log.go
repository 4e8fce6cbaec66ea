package armsim

import (
	"net/http"
	"net/url"
	"slices"
)

// Request is an entry in the request log.
type Request struct {
	SignIn bool
	Method string
	// Path is escaped, as it was sent.
	Path  string
	Query url.Values
	// Body is empty for a sign-in, which carries a secret.
	Body string
	// Status is 0 while there is no answer, and after a reset.
	Status int
}

// String gives the method and the path.
func (r Request) String() string { return r.Method + " " + r.Path }

// Requests returns every request in order of arrival, sign-ins included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := make([]Request, len(s.requests))
	for i, request := range s.requests {
		requests[i] = *request
	}
	return requests
}

// ARMRequests returns every request but the sign-ins.
func (s *Server) ARMRequests() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.SignIn })
}

// Writes returns every ARM request other than a GET or a HEAD, refused or not.
// A listKeys is one; a query to Resource Graph, which only reads, is not.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.ARMRequests(), func(r Request) bool { return isRead(r.Method) || isGraphQuery(r.Method, r.Path) })
}

// ClearRequests empties the log.
func (s *Server) ClearRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

func isRead(method string) bool { return method == http.MethodGet || method == http.MethodHead }

func (s *Server) record(c *call) *Request {
	entry := &Request{SignIn: c.signIn, Method: c.Method, Path: c.URL.EscapedPath(), Query: c.URL.Query()}
	if !c.signIn {
		entry.Body = string(c.body)
	}
	s.requests = append(s.requests, entry)
	return entry
}
