package environ

import "testing"

func TestGet(t *testing.T) {
	variables := []string{"A=first", "AB=other", "A=last=1", "EMPTY=set", "EMPTY="}
	for name, want := range map[string]string{"A": "last=1", "EMPTY": "", "B": ""} {
		if got := Get(variables, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
