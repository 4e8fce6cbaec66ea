//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lifecycleCase is a lifecycle setting or a refactoring, added to a draft.
type lifecycleCase struct {
	name  string
	apply func(*draft)
}

// always gives the resource the same lifecycle before and after.
func always(name string, settings func(*draft) lifecycle) lifecycleCase {
	return lifecycleCase{name, func(p *draft) {
		p.first.lifecycle = settings(p)
		p.second.lifecycle = p.first.lifecycle
	}}
}

func (p *draft) focusArgument() string {
	argument, _, _ := strings.Cut(p.focus, ".")
	return argument
}

func (p *draft) focusPath() string {
	if slices.Contains(p.repeated, p.focusArgument()) {
		return p.focusArgument() // A set has no index.
	}
	return strings.ReplaceAll(p.focus, ".", "[0].")
}

func (p *draft) removedBlock(destroy bool) {
	p.second.absent = true
	p.second.beside = fmt.Sprintf("removed {\n  from = %s.%s\n  lifecycle {\n    destroy = %t\n  }\n}", p.terraformType, p.label, destroy)
}

func movedBlock(from, to string) string {
	return block{[]string{"moved"}, body{arguments: values{"from": from, "to": to}}}.hcl()
}

func (p *draft) triggeredBy(reference, before, after string) {
	p.first.beside, p.second.beside = before, after
	p.first.lifecycle.triggers = []string{reference}
	p.second.lifecycle = p.first.lifecycle
}

// dataTrigger makes the resource depend on a terraform_data whose argument may change.
func dataTrigger(argument, attribute string, changes bool) lifecycleCase {
	name := fmt.Sprintf("replace_triggered_by terraform_data%s, %s changes: %t", attribute, argument, changes)
	return lifecycleCase{name, func(p *draft) {
		data := func(revision string) string {
			return block{[]string{"resource", "terraform_data", p.label}, body{arguments: values{argument: literal(revision)}}}.hcl()
		}
		after := "first"
		if changes {
			after = "second"
		}
		p.triggeredBy("terraform_data."+p.label+attribute, data("first"), data(after))
	}}
}

// peerTrigger makes the resource depend on another of its type, itself a case.
// That one changes only in ways that cannot fail the plan, which would leave
// the first unplanned. change returns the peer's arguments at the plan.
func peerTrigger(name string, attribute func(dimension) string, change func(p *draft, id string, peer values) values) lifecycleCase {
	return lifecycleCase{"replace_triggered_by " + name, func(p *draft) {
		label := p.label + "peer"
		peer, id := p.plainValues(label), p.id(existingGroup, label)
		p.ids = append(p.ids, id)
		text := func(v values) string { return p.resource(label, p.nest(literals(v), false)).hcl() }
		p.triggeredBy(p.terraformType+"."+label+attribute(p.dimensions[0]), text(peer), text(change(p, id, peer)))
	}}
}

func wholePeer(dimension) string { return "" }

func (p *draft) driftIn(d dimension, id string, peer values) values {
	p.patch(id, p.resourceType.portal(d.attribute, peer.with(d.attribute, p.pick(d.values))))
	return peer
}

func driftPeer(p *draft, id string, peer values) values { return p.driftIn(p.dimensions[0], id, peer) }

func tagPeer(p *draft, id string, peer values) values {
	p.patch(id, `{"tags": {"owner": "someone"}}`)
	return peer
}

// unwatchedPeer changes the last dimension, if that is unwatched, in Azure or in the configuration.
func unwatchedPeer(inAzure bool) func(*draft, string, values) values {
	return func(p *draft, id string, peer values) values {
		switch d := p.dimensions[len(p.dimensions)-1]; {
		case !d.unwatched:
			return tagPeer(p, id, peer)
		case inAzure:
			return p.driftIn(d, id, peer)
		default:
			return peer.with(d.attribute, p.pick(d.values))
		}
	}
}

var lifecycleCases = []lifecycleCase{
	always("ignore_changes", func(p *draft) lifecycle { return lifecycle{ignore: []string{p.focusArgument()}} }),
	always("ignore_changes by path", func(p *draft) lifecycle { return lifecycle{ignore: []string{"tags", p.focusPath()}} }),
	always("ignore_changes in quotes", func(p *draft) lifecycle { return lifecycle{ignore: []string{strconv.Quote(p.focusArgument())}} }),
	always("ignore_changes = all", func(*draft) lifecycle { return lifecycle{ignoreAll: true} }),
	always("ignore_changes on tags", func(*draft) lifecycle { return lifecycle{ignore: []string{`tags["owner"]`}} }),
	always("ignore_changes on any attribute", func(p *draft) lifecycle {
		argument, _, _ := strings.Cut(p.pick(p.watched()), ".")
		return lifecycle{ignore: []string{argument}}
	}),
	{"ignore_changes taken out", func(p *draft) { p.first.lifecycle.ignore = []string{p.focusArgument()} }},
	always("prevent_destroy", func(*draft) lifecycle { return lifecycle{preventDestroy: true} }),
	{"prevent_destroy added", func(p *draft) { p.second.lifecycle.preventDestroy = true }},
	always("prevent_destroy and ignore_changes", func(p *draft) lifecycle {
		return lifecycle{preventDestroy: true, ignore: []string{p.focusArgument()}}
	}),
	always("create_before_destroy", func(*draft) lifecycle { return lifecycle{createBeforeDestroy: true} }),
	{"tainted", func(p *draft) { p.taint = true }},
	{"tainted under prevent_destroy", func(p *draft) { p.taint, p.second.lifecycle.preventDestroy = true, true }},
	{"moved", func(p *draft) {
		p.second.label += "_new"
		p.second.beside = movedBlock(p.terraformType+"."+p.first.label, p.terraformType+"."+p.second.label)
	}},
	{"relabelled without moved", func(p *draft) {
		// A value that a new resource may not have would fail the plan of the new address.
		p.second.label, p.second.values = p.label+"_new", p.first.values
	}},
	{"name edited", func(p *draft) { p.second.values = p.second.values.with("name", p.label+"new") }},
	{"group edited", func(p *draft) { p.second.values = p.second.values.with("resource_group_name", "rg-elsewhere") }},
	{"block deleted with its prevent_destroy", func(p *draft) { p.first.lifecycle.preventDestroy, p.second.absent = true, true }},
	{"removed and destroyed", func(p *draft) { p.removedBlock(true) }},
	{"removed and forgotten", func(p *draft) { p.removedBlock(false) }},
	dataTrigger("input", "", true),
	dataTrigger("input", "", false),
	dataTrigger("input", ".output", true),
	dataTrigger("triggers_replace", "", true),
	peerTrigger("a peer", wholePeer, driftPeer),
	peerTrigger("a peer's id", func(dimension) string { return ".id" }, driftPeer),
	peerTrigger("a peer's attribute", func(d dimension) string { return "." + d.attribute }, driftPeer),
	peerTrigger("a peer whose tags drifted", wholePeer, tagPeer),
	peerTrigger("a peer whose unwatched attribute drifted", wholePeer, unwatchedPeer(true)),
	peerTrigger("a peer whose unwatched attribute is edited", wholePeer, unwatchedPeer(false)),
}
