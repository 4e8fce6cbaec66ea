//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pieces for the types' portal functions.

var switchValues = []string{"", "false", "true"}

// at is the merge patch that puts JSON at a dotted path.
func at(path, value string) string {
	for _, name := range slices.Backward(strings.Split(path, ".")) {
		value = fmt.Sprintf("{%q: %s}", name, value)
	}
	return value
}

// text spells a JSON string, even of digits, or null.
func text(value string) string {
	if value == "" {
		return "null"
	}
	return strconv.Quote(value)
}

func enabled(value string) string {
	if value == "true" {
		return `"Enabled"`
	}
	return `"Disabled"`
}

// array spells each item of a value joined by "+".
func array(value string, spell func(index int, item string) string) string {
	var items []string
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '+' }) {
		items = append(items, spell(len(items), item))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func textArray(value string) string {
	if value == "" {
		return "null"
	}
	return array(value, func(_ int, item string) string { return text(item) })
}

// times scales a number to whole units; an omitted one stands for fallback.
func times(value string, fallback, factor float64) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		number = fallback
	}
	return strconv.FormatFloat(number*factor, 'f', 0, 64)
}

// elsewhere is the id of a resource that is only referred to.
func elsewhere(typeAndName string) string { return groupID("rg-other") + "/providers/" + typeAndName }

var (
	subnets      = []string{elsewhere("Microsoft.Network/virtualNetworks/net/subnets/one"), elsewhere("Microsoft.Network/virtualNetworks/net/subnets/two")}
	userIdentity = elsewhere("Microsoft.ManagedIdentity/userAssignedIdentities/app")
)

const vaultKey = "https://vault.vault.azure.net/keys/data"

func identityPatch(kind string) string {
	if kind == "" {
		return `{"identity": null}`
	}
	users := "null"
	if strings.Contains(kind, "UserAssigned") {
		users = fmt.Sprintf(`{%q: {}}`, userIdentity)
	}
	return fmt.Sprintf(`{"identity": {"type": %q, "userAssignedIdentities": %s}}`, strings.ReplaceAll(kind, " ", ""), users)
}
