package fix_test

import (
	"fmt"
	"strings"
	"testing"
)

// converted returns n instances of the resource s that are ZRS in Azure, and a line of text for each.
func converted(n int, line func(i int) string) (accounts []inState, text string) {
	for i := range n {
		accounts, text = append(accounts, inState{"", fmt.Sprintf("s/a%d", i), "LRS", "ZRS"}), text+line(i)+"\n"
	}
	return accounts, text
}

func TestManyEditsAreEachJudgedOnTheirOwn(t *testing.T) {
	inMap := func(n int, stays func(i int) bool, more string) fixCase {
		accounts, entries := converted(n, func(i int) string {
			if stays(i) {
				return fmt.Sprintf(`  a%d = "LRS"`, i)
			}
			return fmt.Sprintf("  a%d = %s", i, toZRS)
		})
		return fixCase{accounts: accounts, left: more != "", files: tree{
			"main.tf": skuVariable + forEachHCL("var.sku", "each.value") + more, "terraform.tfvars": "sku = {\n" + entries + "}\n",
		}}
	}
	saying := func(says string, c fixCase) fixCase {
		c.says = says
		return c
	}
	accounts, blocks := converted(150, func(i int) string {
		return accountHCL(fmt.Sprint("a", i), toZRS, "«  lifecycle { ignore_changes = [account_replication_type] }\n|»  tags = {}")
	})
	for i := range accounts {
		accounts[i].name = strings.TrimPrefix(accounts[i].name, "s/")
	}
	three := []inState{{"", "a", "LRS", "ZRS"}, {"", "b", "LRS", "ZRS"}, {"", "c", "LRS", "ZRS"}}
	runCases(t, map[string]fixCase{
		"all in one map":     inMap(150, func(int) bool { return false }, ""),
		"all in one file":    {accounts: accounts, says: "a149: account_replication_type leaves ignore_changes at ", files: tree{"main.tf": blocks}},
		"the same with CRLF": {accounts: accounts, says: "main.tf:1497\n", files: tree{"main.tf": strings.ReplaceAll(blocks, "\n", "\r\n")}},
		"some feed others": saying(`terraform.tfvars:8 also feeds name of azurerm_x.y["a6"], which`, inMap(11, func(i int) bool { return i == 0 || i == 6 || i == 10 },
			"resource \"azurerm_x\" \"y\" {\n  for_each = toset([\"a0\", \"a6\", \"a10\"])\n  name = lower(var.sku[each.key])\n}\n")),
		"two feed one value": saying("feeds value of output.o,", inMap(5, func(i int) bool { return i == 1 || i == 2 },
			"output \"o\" { value = \"${var.sku.a1}${var.sku.a2}\" }\n")),
		"either feeds one value": saying("feeds value of output.o,", inMap(5, func(i int) bool { return i == 1 || i == 2 },
			"output \"o\" { value = var.sku.a1 == \"ZRS\" || var.sku.a2 == \"ZRS\" }\n")),
		"two on one line": {says: withheld, accounts: three[:2], files: tree{
			"main.tf": accountHCL("a", "local.m.a") + accountHCL("b", "local.m.b") + "locals {\n  m = { x = \"LRS\", a = " + toZRS + ", b = " + toZRS + " }\n}\n",
		}},
		"one that was not named shares a value": {
			accounts: three, names: []string{addressOfA, "azurerm_storage_account.b"}, says: "locals.tf:3\nNothing",
			files: tree{
				"main.tf":   accountHCL("a", "local.a") + accountHCL("b", "local.b") + accountHCL("c", "local.b"),
				"locals.tf": "locals {\n  a = " + toZRS + "\n  b = " + toZRS + "\n}\n",
			},
		},
	})
}
