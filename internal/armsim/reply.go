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

func (r *reply) sendHeader(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if len(r.body) > 0 {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	}
	w.WriteHeader(r.status)
}

func (r *reply) send(w http.ResponseWriter) {
	r.sendHeader(w)
	_, _ = w.Write(r.body) // A client that hung up is no concern.
}
