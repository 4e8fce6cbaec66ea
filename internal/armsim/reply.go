package armsim

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
)

// reply is an answer, built under the server's lock and sent outside it.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func respond(status int, body []byte) *reply {
	return &reply{status: status, header: http.Header{}, body: body}
}

func success(body object) *reply { return respond(http.StatusOK, encode(body)) }

func failure(status int, code, format string, args ...any) *reply {
	answer := respond(status, encode(object{"error": object{"code": code, "message": fmt.Sprintf(format, args...)}}))
	answer.header.Set("X-Ms-Error-Code", code)
	return answer
}

func (r *reply) send(w http.ResponseWriter, fault Fault) {
	if fault.Reset {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), r.header)
	for name, values := range fault.Header {
		w.Header()[http.CanonicalHeaderKey(name)] = values
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.WriteHeader(r.status)
	if fault.CutOff {
		_, _ = w.Write(r.body[:len(r.body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(r.body) // A client that hung up is no concern.
}

func (r *reply) sendJSON(w http.ResponseWriter, fault Fault) {
	if len(r.body) > 0 {
		r.header.Set("Content-Type", "application/json; charset=utf-8")
	}
	r.send(w, fault)
}
