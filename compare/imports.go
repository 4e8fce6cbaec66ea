package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

// importID returns the id that an import block adopts, if it is known and may be printed.
func (d *Declaration) importID() string {
	if d.Import == nil || !d.Import.Known || d.Import.Sensitive {
		return ""
	}
	id, _, _ := strings.Cut(d.Import.Value, "?") // azapi's ends in an API version.
	if armid.ID(id).Subscription() == "" && (d.Import.Borrowed || !catalog.IsURL(id) || strings.Contains(id, "@")) {
		return ""
	}
	return id
}

// imported returns the instance that an import block puts in state before it is planned.
func (d *Declaration) imported() *Instance {
	id, t := armid.ID(d.importID()), d.catalogType()
	state := &Instance{Address: d.Address, Type: d.Type, ID: string(id), Values: Values{catalog.AzapiType: d.Settings[catalog.AzapiType].Value}}
	if t != nil {
		maps.Copy(state.Values, t.Imported)
	}
	if id.Subscription() != "" {
		state.Values[catalog.Name], state.Values[catalog.GroupName] = id.Name(), id.Group()
	}
	if d.Type == catalog.Azapi {
		state.adopt(id, d)
	}
	return state
}

func (p *predictor) newImport(d Declaration) *resourceInstance {
	state := d.imported()
	r := p.newInstanceOf(state, d, p.source.More)
	r.imported = true
	if live := p.source.More[Key(state.ID)]; live.Status == Found {
		r.live, r.unread, r.resource.NotConfirmed = live, false, ""
	} else if !r.typ.Watched() {
		r.resource.NotConfirmed = "an import block adopts it, and its type is not read from Azure"
	}
	if state.ID == "" {
		r.live, r.unread, r.hidesID = Live{Status: Found}, true, true
		r.resource.NotConfirmed = "the id in its import block is not known"
		r.configUnknown(cmp.Or(d.Import.Reason, "the id in its import block is not one that azdrift reads"), d.Import.origin())
	}
	r.resource.Checked = r.live.Status != Unchecked
	return r
}

// ImportCommand returns the command that adopts a live resource at an address.
// It is empty if the state already holds that resource: a second entry would
// destroy it when the first goes.
func ImportCommand(source Source, address, id string) string {
	if slices.ContainsFunc(source.State, func(instance Instance) bool { return !instance.vanished && Key(instance.ID) == Key(id) }) {
		return ""
	}
	return terraformOf(&source, source.Config).ImportAfterInit(address, id)
}
