package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func wantError(t *testing.T, err error, message, hint string) {
	t.Helper()
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("got %v, want an error with %q", err, message)
	}
	if !strings.Contains(refusal.Error(), message) || !strings.Contains(refusal.Hint(), hint) {
		t.Errorf("got %q with hint %q, want %q with %q", refusal, refusal.Hint(), message, hint)
	}
	if text := refusal.Error() + refusal.Hint(); strings.Contains(text, "CANARY") || strings.ContainsAny(text, "\r\n") {
		t.Errorf("not one harmless line: %q", text)
	}
}

func TestBadInput(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth+1)
	for name, c := range map[string]struct{ input, message, hint string }{
		"empty":              {"", "empty", "state pull"},
		"blank":              {"\ufeff \r\n", "empty", ""},
		"empty object":       {"{}", "not a Terraform state", "state pull"},
		"null":               {"null", "not a Terraform state", ""},
		"list":               {`["CANARY"]`, "not a Terraform state", ""},
		"configuration":      {`resource "CANARY" "a" {}`, "not a Terraform state", "show -json"},
		"another report":     {`{"format_version":"1.0","findings":[]}`, "not a Terraform state", ""},
		"other values":       {`{"format_version":"1.0","values":{"a":1}}`, "not a Terraform state", ""},
		"ARM template":       {`{"contentVersion":"1","resources":[]}`, "not a Terraform state", ""},
		"plan":               {`{"format_version":"1.2","variables":{"a":"CANARY"},"planned_values":{}}`, "plan, not a state", "plan-check"},
		"binary plan":        {"PK\x03\x04CANARY", "binary plan", "plan-check"},
		"event stream":       {"{\"@level\":\"info\"}\n{\"@level\":\"info\"}\n", "event stream", "plan-check"},
		"pointer":            {`{"version":3,"backend":{"config":{"key":"CANARY"}},"modules":[{"resources":{}}]}`, "backend pointer", "state pull"},
		"store pointer":      {`{"state_store":{},"version":3}`, "backend pointer", ""},
		"version 3":          {`{"version":3,"backend":{},"modules":[{"resources":{"a.b":{}}}]}`, "version 3", "0.13"},
		"future":             {`{"version":5,"resources":[7]}`, "version 5", "Upgrade"},
		"future, sorted":     {`{"resources":[],"version":5}`, "version 5", "Upgrade"},
		"future show":        {`{"format_version":"2.CANARY"}`, "format other than", "Upgrade"},
		"encrypted":          {`{"serial":1,"meta":{},"encrypted_data":"CANARY"}`, "encrypted", "tofu state pull"},
		"no resources":       {`{"version":4,"outputs":{}}`, "without its list of resources", ""},
		"null resources":     {`{"version":4,"resources":null}`, "without its list of resources", ""},
		"trailing text":      {rawState() + "CANARY", "after byte 28", ""},
		"two states":         {rawState() + rawState(), "more text follows", ""},
		"syntax":             {`{"version":4,"CANARY":CANARY}`, "near byte 22: not valid JSON", "backup"},
		"wrong kind":         {rawState(`"CANARY"`), "wrong kind", ""},
		"no mode":            {rawState(`{"type":"CANARY","name":"a"}`), "neither managed", ""},
		"no type":            {rawState(`{"mode":"managed","name":"CANARY"}`), "no type", ""},
		"control character":  {rawState(`{"mode":"managed","type":"a","name":"CANARY\u001b"}`), "control character", ""},
		"two types":          {rawState(`{"type":"a","type":"CANARY"}`), "repeated", ""},
		"no instances":       {rawState(`{"mode":"managed","type":"azurerm_storage_account","name":"a"}`), "no list of instances", ""},
		"bad index":          {accounts(`{"index_key":-1}`), "whole number", ""},
		"bad module":         {strings.Replace(accounts(`{}`), `"mode"`, `"module":"CANARY[","mode"`, 1), "module path", ""},
		"bad module key":     {strings.Replace(accounts(`{}`), `"mode"`, `"module":"module.a[CANARY]","mode"`, 1), "module path", ""},
		"no module":          {strings.Replace(accounts(`{}`), `"mode"`, `"module":"module.a.b.CANARY","mode"`, 1), "module path", ""},
		"repeated instance":  {accounts(`{},{}`), "same address", ""},
		"repeated attribute": {accounts(`{"attributes":{"id":"CANARY","id":"b"}}`), "repeated", ""},
		"code page":          {accounts("{\"index_key\":\"CANARY\xfc\"}"), "UTF-8", "Set-Content"},
		"deep output":        {`{"version":4,"outputs":` + deep, "limit of 10000 levels", ""},
		"deep unwatched":     {accounts(`{"attributes":{"tags":` + deep), "limit of 10000 levels", ""},
		"deep watched":       {accounts(`{"attributes":{"name":` + deep), "limit of 10000 levels", ""},
		"deep modules":       {`{"values":{"root_module":` + strings.Repeat(`{"child_modules":[`, MaxDepth), "limit of 10000 levels", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Read(strings.NewReader(c.input))
			wantError(t, err, c.message, c.hint)
			if s != nil {
				t.Error("an error came with a state")
			}
		})
	}
}

func TestCutOffAnywhere(t *testing.T) {
	for _, name := range []string{"builtin.tfstate", "builtin.show.json"} {
		whole := bytes.TrimSpace(fixture(t, name))
		for size := 0; size < len(whole); size += 3 {
			if _, err := Read(bytes.NewReader(whole[:size])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s cut at %d: %v", name, size, err)
			}
		}
	}
}

type endless string

func (e endless) Read(buffer []byte) (int, error) {
	return copy(buffer, strings.Repeat(string(e), len(buffer)/len(e)+1)), nil
}

func TestEndlessInput(t *testing.T) {
	for _, c := range []struct {
		start string
		rest  endless
		want  string
	}{
		{`{"outputs":"`, "x", "holds a value larger than"},
		{``, " ", "holds a value larger than"},
		{rawState(), " ", "holds a value larger than"},
		{`{"outputs":[ `, "1,", "larger than the limit of 2 MiB"},
	} {
		small := format
		small.MaxSize, small.MaxValueSize = 2<<20, 1<<16
		wantError(t, asError(small.Read(io.MultiReader(strings.NewReader(c.start), c.rest), newParser(nil))), c.want, "")
	}
}

func TestValueLimitIsExact(t *testing.T) {
	const limit = 100 << 10
	small := format
	small.MaxValueSize = limit
	read := func(size int) error {
		text := `{"version":4,"resources":[],"x":"` + strings.Repeat("x", size) + `"}`
		return asError(small.Read(strings.NewReader(text), newParser(nil)))
	}
	if err := read(limit - len(`""`)); err != nil {
		t.Error(err)
	}
	wantError(t, read(limit), "holds a value larger than", "")
}

func TestFailingReader(t *testing.T) {
	broken := errors.New("connection\nlost")
	for _, start := range []string{"", `{"version":4,`, rawState()} {
		_, err := Read(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)))
		wantError(t, err, "cannot be read: connection lost", "")
		if !errors.Is(err, broken) {
			t.Errorf("%v hides its cause", err)
		}
	}
}

func TestReadFileErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "CANARY")
	_, err := ReadFile(path)
	wantError(t, err, "cannot be read", "")
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v hides its cause", err)
	}
	_, err = ReadFile(filepath.Dir(path))
	wantError(t, err, "a directory", "scan DIR")

	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err = ReadFile(path)
	wantError(t, err, "limit of 1024 MiB", "")
}

func FuzzRead(f *testing.F) {
	f.Add(fixture(f, "builtin.tfstate"))
	f.Add(fixture(f, "builtin.show.json"))
	f.Add([]byte(accounts(`{"deposed":"a","attributes_flat":{"id":"x","immutability_policy.#":"1","immutability_policy.0.state":"CANARY"}}`)))
	f.Add([]byte(`{"version":3,"backend":{},"modules":[{"resources":{"CANARY":{}}}]}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		s, err := Read(bytes.NewReader(input))
		if err != nil {
			wantError(t, err, "", "")
			return
		}
		if utf8.Valid(input) && !json.Valid(bytes.TrimPrefix(input, []byte("\ufeff"))) {
			t.Error("accepted what is not JSON")
		}
		if len(s.Instances) > s.Managed {
			t.Errorf("kept %d of %d instances", len(s.Instances), s.Managed)
		}
		for _, instance := range s.Instances {
			if !strings.Contains(instance.Address, instance.Type+".") || instance.Values == nil {
				t.Errorf("got %+v", instance)
			}
		}
	})
}
