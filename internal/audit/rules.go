package audit

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Rule names are a compatibility promise: comments in users' code hold them.
const (
	preventDestroyRule = "prevent-destroy"
	retiredKindRule    = "retired-kind"
	autoGrowRule       = "auto-grow-size"
	badCommentRule     = "bad-comment"
)

const (
	storageAccountType = "azurerm_storage_account"
	replicationPath    = "account_replication_type"
	kindPath           = "account_kind"
	namePath           = "name"
)

type rule struct {
	name  string
	check func(*block) *flaw
}

var rules = []rule{
	{preventDestroyRule, unguarded},
	{"ignore-all", ignoresAll},
	{"ignore-whole-map", ignoresWholeMap},
	{"ignore-replication", ignoresReplication},
	{"create-before-destroy", collidesWithItself},
	{"replace-triggered-by", replacedByTrigger},
	{"deferred-data-source", takesLateValue},
	{"count-over-list", countsOverNames},
	{retiredKindRule, hasRetiredKind},
	{autoGrowRule, pinsGrowingSize},
}

// growth describes a server whose storage Azure may enlarge.
type growth struct {
	size, flag  string
	onByDefault bool
	// entry is the size as ignore_changes spells it.
	entry string
	since string
}

var growths = map[string]growth{
	"azurerm_postgresql_flexible_server": {size: "storage_mb", flag: "auto_grow_enabled", entry: "storage_mb", since: "4.27"},
	"azurerm_mysql_flexible_server": {
		size: "storage.size_gb", flag: "storage.auto_grow_enabled", onByDefault: true, entry: "storage[0].size_gb", since: "3.95",
	},
}

// pathsOf lists the settings that the rules read.
func pathsOf(resourceType string) []string {
	if g, grows := growths[resourceType]; grows {
		return []string{namePath, g.size, g.flag}
	}
	switch resourceType {
	case storageAccountType:
		return []string{namePath, kindPath}
	case catalog.Azapi:
		return []string{namePath, catalog.AzapiType}
	}
	return []string{namePath}
}

func unguarded(b *block) *flaw {
	if isSet(b.PreventDestroy) {
		return nil
	}
	if !b.holdsData() {
		for _, settings := range b.Instances {
			if armType, set := settings[catalog.AzapiType]; set && !armType.Known {
				b.cannotDecide(preventDestroyRule, armType)
				break
			}
		}
		return nil
	}
	// Of the other types, many are replaced on purpose, as virtual machines are.
	severity := compare.Info
	if b.isWatched() {
		severity = compare.Warning
	}
	return &flaw{
		severity: severity, at: b.Position,
		summary: "It holds data, and nothing stops a plan that destroys or replaces it.",
		steps:   []string{"Add to the block: lifecycle { prevent_destroy = true }"},
	}
}

func ignoresAll(b *block) *flaw {
	if !b.isAzure() || !isSet(b.IgnoreAll) {
		return nil
	}
	return &flaw{
		severity: b.severityByData(), at: b.IgnoreAll,
		summary: "ignore_changes = all hides every difference, and whatever has built up is planned at once when the line goes.",
		steps: []string{
			"Bring the block in line with Azure first: azdrift scan shows what the line hides.",
			`Then name only what something else manages, as in: ignore_changes = [tags["CreatedOn"]]`,
		},
	}
}

func ignoresWholeMap(b *block) *flaw {
	var found *flaw
	var maps, entries []string
	for _, entry := range b.Ignored {
		if b.isAzure() && !isSet(b.IgnoreAll) && (entry.SetAsMap || entry.Path == "tags" && b.holdsData()) {
			if found == nil {
				found = &flaw{severity: compare.Info, at: entry.Position}
			}
			maps, entries = append(maps, entry.Path), append(entries, entry.Path+`["KEY"]`)
		}
	}
	if found != nil {
		found.summary = "ignore_changes covers all of " + strings.Join(maps, " and ") + ", so no edit to it in the code reaches Azure."
		found.steps = []string{"Name only the keys that something else sets: ignore_changes = [" + strings.Join(entries, ", ") + "]"}
	}
	return found
}

func ignoresReplication(b *block) *flaw {
	for _, entry := range b.Ignored {
		if b.Type == storageAccountType && entry.Path == replicationPath {
			return &flaw{
				severity: compare.Warning, at: entry.Position,
				summary: "ignore_changes covers the replication type, which is needed only while a conversion runs. " +
					"It can hide a difference that destroys the account once the entry goes.",
				steps: []string{
					"If a conversion is running, keep the entry until it ends.",
					"Then set " + replicationPath + " to the value in Azure, and only then take the entry out. azdrift fix does both.",
				},
			}
		}
	}
	return nil
}

func collidesWithItself(b *block) *flaw {
	// A name that takes a resource or a function such as uuid() is not fixed. One
	// that only waits for a variable is.
	fixed := func(settings map[string]compare.Setting) bool {
		name := settings[namePath]
		return name.Known || name.Unknown == compare.UnknownVariable
	}
	if !b.isAzure() || !isSet(b.CreateBeforeDestroy) || !slices.ContainsFunc(b.Instances, fixed) {
		return nil
	}
	return &flaw{
		severity: b.severityByData(), at: b.CreateBeforeDestroy,
		summary: "create_before_destroy makes the replacement while the old resource still has the name, so the apply fails on it.",
		steps: []string{
			"Take create_before_destroy out. On a resource with data, write prevent_destroy = true instead: a replacement starts empty either way.",
		},
	}
}

func replacedByTrigger(b *block) *flaw {
	if !b.holdsData() || len(b.Triggers) == 0 {
		return nil
	}
	severity := compare.Warning
	if b.isWatched() {
		severity = b.replaceSeverity()
	}
	return &flaw{
		severity: severity, at: b.Triggers[0].Position,
		summary: "Any change to what replace_triggered_by names plans to destroy this resource with its data.",
		steps:   []string{"Take replace_triggered_by out. To replace the resource once, on purpose, use terraform apply -replace=ADDRESS."},
	}
}

func countsOverNames(b *block) *flaw {
	if !isSet(b.CountedNames) || b.Type != "" && !b.isAzure() {
		return nil
	}
	name := b.Address[strings.LastIndex(b.Address[:strings.LastIndex(b.Address, ".")], ".")+1:]
	return &flaw{
		severity: compare.Warning, class: compare.ClassIndexShift, at: b.CountedNames,
		summary: "count takes names from a list by position, so removing or reordering one item replaces every instance after it.",
		steps: []string{
			"Write for_each = toset(LIST) in place of count, and each.key in place of LIST[count.index].",
			"In the same change, add a moved block for each instance, from " + name + "[0] to " + name + `["FIRST_NAME"] and so on.`,
		},
	}
}

func hasRetiredKind(b *block) *flaw {
	if b.Type != storageAccountType || b.ignores(kindPath) {
		return nil
	}
	var doubt *compare.Setting
	for _, settings := range b.Instances {
		kind, set := settings[kindPath]
		switch {
		case set && !kind.Known:
			doubt = &kind
		case strings.EqualFold(kind.Value, "Storage") || strings.EqualFold(kind.Value, "BlobStorage"):
			return &flaw{
				severity: b.replaceSeverity(), class: compare.ClassKind, at: b.written(kind),
				summary: "The kinds Storage and BlobStorage are retired, and Microsoft upgrades such accounts by itself. " +
					"After that the plan fails or replaces the account, and the old kind may not be created again.",
				steps: []string{`Write account_kind = "StorageV2", which upgrades the account in place. Its prices differ, and it cannot be undone.`},
			}
		}
	}
	if doubt != nil {
		b.cannotDecide(retiredKindRule, *doubt)
	}
	return nil
}

func pinsGrowingSize(b *block) *flaw {
	g, grows := growths[b.Type]
	if !grows || b.ignores(g.size) {
		return nil
	}
	var doubt *compare.Setting
	for _, settings := range b.Instances {
		size, pinned := settings[g.size]
		flag, set := settings[g.flag]
		switch {
		case !pinned:
		case set && !flag.Known:
			doubt = &flag
		case flag.Value == "true" || !set && g.onByDefault:
			return &flaw{
				severity: b.replaceSeverity(), class: compare.ClassSKU, at: b.written(size),
				summary: "The size is pinned while auto-grow is on. Once Azure enlarges the storage, which cannot shrink, " +
					"azurerm " + g.since + " and later plan to replace the server.",
				steps: []string{"Add to the block: lifecycle { ignore_changes = [" + g.entry + "] }"},
			}
		}
	}
	if doubt != nil {
		b.cannotDecide(autoGrowRule, *doubt)
	}
	return nil
}
