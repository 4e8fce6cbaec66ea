package tfplan

import (
	"errors"
	"strings"
	"testing"
)

func TestTooMuchToKeepIsRefused(t *testing.T) {
	variables := `{"variables":{"a":{"value":[` + strings.Repeat("1,", maxKept-1) + `1]}},"resource_changes":[`
	if _, err := Read(strings.NewReader(variables + `]}`)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := Read(strings.NewReader(variables + `{"address":"a.b","type":"a","change":{"actions":["create"]}}]}`)); !errors.Is(err, errTooMany) {
		t.Errorf("past the limit: %v", err)
	}
}
