package compare

import (
	"cmp"
	"slices"
	"strings"
)

// Cause says why a plan changes a resource. Only findings about a plan have one.
type Cause string

// The causes. Later releases may add more.
const (
	// CauseDrift is a change made outside Terraform.
	CauseDrift Cause = "drift"
	// CauseEdit is a configuration that differs from the state: an edit, or an
	// outside change that an earlier refresh has recorded.
	CauseEdit Cause = "edit"
	// CauseDependency is a value that comes from another resource's change.
	CauseDependency Cause = "dependency"
	CauseTaint      Cause = "taint"
	// CauseRequest is -replace or -destroy.
	CauseRequest Cause = "request"
	// CauseTrigger is replace_triggered_by.
	CauseTrigger Cause = "trigger"
	CauseDeposed Cause = "deposed"
	// CauseUnstated means that the plan gives no reason.
	CauseUnstated Cause = "unstated"
)

const idAttribute = "id"

// settingWords mark the children that only configure their parent. Any other child
// is taken to hold data.
var settingWords = []string{
	"administrator", "agent", "assessment", "config", "configuration", "credential", "function", "gateway", "linked", "map",
	"mapping", "plan", "policy", "procedure", "role", "rule", "schedule", "task", "token", "transparent", "trigger", "user", "webhook",
}

// unwatchedContents are the children that hold the data of a type with no table.
var unwatchedContents = []string{
	"azurerm_key_vault_certificate", "azurerm_key_vault_key", "azurerm_key_vault_managed_hardware_security_module_key",
	"azurerm_key_vault_secret", "azurerm_mariadb_database", "azurerm_mysql_database", "azurerm_netapp_snapshot",
	"azurerm_postgresql_database", "azurerm_redis_enterprise_database",
}

// guards reports whether the loss of an object is a finding.
func (p *planCheck) guards(c *PlanChange) bool { return p.AnyDelete || c.holdsData() }

func (c *PlanChange) holdsData() bool {
	if HoldsData(c.Type) || c.Type == resourceGroupType || slices.Contains(unwatchedContents, c.Type) {
		return true
	}
	if c.Type == azapiType {
		armType := c.stored().Values[azapiARMType]
		return ARMTypeHoldsData(armType) || azapiChildHoldsData(armType)
	}
	return isDataChild(c.Type)
}

func isDataChild(terraformType string) bool {
	_, isChild := registry.children[terraformType]
	return isChild && !slices.ContainsFunc(strings.Split(terraformType, "_"), func(word string) bool { return oneOf(word, settingWords...) })
}

// azapiChildHoldsData recognises resource groups, and the containers, databases
// and the like under a type that holds data.
func azapiChildHoldsData(armType string) bool {
	armType, _, _ = strings.Cut(armType, "@")
	segments := strings.Split(armType, "/")
	if len(segments) <= 2 {
		return same(armType, "Microsoft.Resources/resourceGroups")
	}
	last := strings.ToLower(segments[len(segments)-1])
	parent := segments[0] + "/" + segments[1]
	if same(parent, "Microsoft.KeyVault/vaults") {
		return oneOf(last, "keys", "secrets", "certificates")
	}
	return ARMTypeHoldsData(parent) && (strings.HasSuffix(last, "databases") ||
		oneOf(last, "containers", "shares", "queues", "topics", "tables", "collections", "graphs", "cassandrakeyspaces"))
}

func (p *planCheck) judge(c *PlanChange) *Finding {
	explained := p.shifts[c].explains(c) || p.renames[c] != nil
	switch {
	case c.Action == ActionUpdate && registry.types[c.Type] != nil:
		return p.updated(c)
	case !p.guards(c) && !explained:
		return nil
	case c.vanished():
		return p.recreated(c)
	case c.Action == ActionForget:
		f := p.newFinding(c, Info, None, ClassRemoved, adviceNone)
		f.Cause = CauseEdit
		f.Summary = "This plan makes Terraform forget this " + noun(c) + ". Nothing is destroyed."
		return f
	case !c.destroys():
		return nil
	}
	f := p.deletedByPlan(c)
	if c.Action == ActionReplace {
		f = p.replaced(c)
	}
	f.Children = p.children(c)
	if c.Type == resourceGroupType {
		f.note("Azure deletes everything in a group with it, managed by this state or not. " +
			"Only the provider's prevent_deletion_if_contains_resources stops that.")
	}
	if p.plan.Errored {
		f.note("The plan failed, so it cannot be applied as it is. It does not record whether prevent_destroy guards this resource.")
	}
	if s := p.shifts[c]; s.explains(c) {
		s.explain(f, c)
	} else if arrival := p.renames[c]; arrival != nil {
		p.explainMove(f, c, arrival)
	}
	return f
}

func (p *planCheck) newFinding(c *PlanChange, severity Severity, outcome Outcome, class Class, advice *advice) *Finding {
	return &Finding{
		Source: p.Source, Address: c.label(), ID: c.printableID(), Type: c.Type,
		Severity: severity, Outcome: outcome, Class: class, Basis: BasisPlan, Lock: LockUnknown,
		Changes: []Change{}, Notes: []string{}, Children: []Child{},
		remedy: remedy{kind: remedyAdvice, advice: advice},
	}
}

// printableID returns the id if it is Azure's and spells out nothing sensitive.
// The id of another provider's resource, such as a random_string, may be a secret.
func (c *PlanChange) printableID() string {
	object := c.stored()
	id := cmp.Or(c.Before.Values[idAttribute], object.Values[idAttribute])
	isAzure := strings.HasPrefix(Key(id), "/subscriptions/") ||
		strings.HasPrefix(c.Type, "azurerm_") && isURL(id) && !strings.ContainsAny(id, "?@")
	if !isAzure || slices.ContainsFunc(slices.Concat(object.Scope, []string{idAttribute, nameAttribute}), c.hides) {
		return ""
	}
	return id
}

func noun(c *PlanChange) string {
	if t := c.watchedType(); t != nil {
		return t.noun
	}
	if c.Type == resourceGroupType {
		return "resource group"
	}
	return "resource"
}

// loss says what goes, in the words of "This plan destroys ...".
func loss(c *PlanChange) string {
	if c.holdsData() {
		return "this " + noun(c) + " with its data"
	}
	return "this " + noun(c)
}

func (p *planCheck) children(c *PlanChange) []Child {
	children := []Child{}
	if registry.types[c.Type] != nil {
		children = append(children, p.family[Key(c.Before.Values[idAttribute])]...)
		children = append(children, p.family[heldName(c.Type, c.Before.Values[nameAttribute])]...)
	}
	slices.SortFunc(children, func(a, b Child) int { return strings.Compare(a.Address, b.Address) })
	return slices.Compact(children)
}

func (p *planCheck) recreated(c *PlanChange) *Finding {
	f := p.newFinding(c, Critical, Create, ClassDeleted, adviceRestore)
	f.Cause = CauseDrift
	f.Summary = "This " + noun(c) + " was deleted or moved outside Terraform, and this plan creates an empty one."
	if t := c.watchedType(); t != nil {
		f.Summary = strings.TrimSpace(t.recovery + " " + f.Summary)
	}
	return f
}

var deleteReasons = map[string]string{
	"delete_because_no_resource_config": "the configuration no longer declares it",
	"delete_because_no_module":          "the configuration no longer declares its module",
	"delete_because_count_index":        "its index is beyond the new count",
	"delete_because_each_key":           "its key is no longer in for_each",
	"delete_because_wrong_repetition":   "its block has gained, lost or swapped count or for_each",
	"delete_because_no_move_target":     "a moved block sends it to an address that the configuration does not declare",
}

func (p *planCheck) deletedByPlan(c *PlanChange) *Finding {
	f := p.newFinding(c, Critical, Delete, ClassRemoved, adviceRemoved)
	why := deleteReasons[c.Reason]
	switch {
	case c.Deposed != "":
		f.Class, f.Cause, f.remedy.advice = ClassLifecycle, CauseDeposed, adviceDeposed
		why = "a replacement that did not finish left it deposed"
	case why != "":
		f.Cause = CauseEdit
	default:
		f.Cause, why = CauseUnstated, "it gives no reason, as a plan made with -destroy does"
	}
	f.Summary = "This plan destroys " + loss(c) + ": " + why + "."
	if keeper := p.keepers[c.Type+" "+Key(c.Before.Values[idAttribute])]; keeper != "" && f.ID != "" && c.Deposed == "" {
		f.remedy.advice = adviceTwin
		f.note("%s manages the same %s, and loses it too.", keeper, noun(c))
	}
	return f
}

func (p *planCheck) replaced(c *PlanChange) *Finding {
	f := p.newFinding(c, Critical, Replace, ClassLifecycle, adviceUnstated)
	f.Summary = "This plan destroys " + loss(c) + " and creates a new one."
	causes := f.addDifferences(c, p.doomedParent(c))
	switch c.Reason {
	case "replace_because_tainted":
		f.Cause, f.remedy.advice = CauseTaint, adviceTaint
		f.note("Cause: it is tainted, by terraform taint or by an apply that failed while creating it.")
	case "replace_by_request":
		f.Cause, f.remedy.advice = CauseRequest, adviceRequest
		f.note("Cause: the plan was made with -replace.")
	case "replace_by_triggers":
		f.Cause, f.remedy.advice = CauseTrigger, adviceTrigger
		f.note("Cause: its replace_triggered_by names something that this plan changes.")
	default:
		if len(causes) == 0 {
			f.Cause = CauseUnstated
			f.note("The plan does not say what forces this.")
			break
		}
		f.Cause = causes[0]
		f.remedy.advice = adviceByCause[f.Cause]
	}
	if c.CreateFirst && c.Before.Values[nameAttribute] != "" && f.ID != "" && !c.movesHouse() {
		f.note("With create_before_destroy and an unchanged name, the apply fails because the name is taken, " +
			"before it deletes anything. Without that setting the data is lost.")
	}
	return f
}

// movesHouse reports whether the replacement may get another id.
func (c *PlanChange) movesHouse() bool {
	return slices.ContainsFunc(c.Before.Scope, func(name string) bool { return c.Before.Digests[name] != c.After.Digests[name] })
}

func (p *planCheck) updated(c *PlanChange) *Finding {
	f := p.newFinding(c, Warning, Update, ClassSetting, adviceUpdate)
	causes := f.addDifferences(c, nil)
	if len(causes) == 0 {
		return nil
	}
	f.Cause = causes[0]
	f.Summary = "This plan changes this " + noun(c) + " in place."
	if slices.Contains(causes, CauseDrift) {
		f.Cause, f.remedy.advice = CauseDrift, adviceRevert
		f.Summary = "This plan changes this " + noun(c) + " in place, undoing what was changed outside Terraform."
	}
	return f
}
