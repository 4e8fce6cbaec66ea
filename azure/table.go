package azure

import (
	"strings"
	"unique"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/columnar"
)

// table holds the items of a list, compactly, since a pass may hold a whole tenant.
// The zero value is empty.
type table struct {
	values   columnar.Table[string]
	keptTags []string
	rows     map[rowKey]int
}

// rowKey is a [compare.Key] in two parts, of which most items share the first.
type rowKey struct {
	collection unique.Handle[string]
	name       string
}

func rowKeyOf(id string) rowKey {
	key, name := compare.Key(id), armid.ID(id).Name()
	return rowKey{unique.Make(key[:strings.LastIndexByte(key, '/')+1]), strings.ToLower(name)}
}

func (t *table) add(found item) {
	if t.rows == nil {
		t.rows = map[rowKey]int{}
	}
	t.rows[rowKeyOf(found.id)], t.keptTags = t.values.Add(found.values), append(t.keptTags, found.keptTags)
}

func (t *table) size() int { return len(t.rows) }

// get returns the zero item for a resource that the table lacks.
func (t *table) get(id string) item {
	row, found := t.rows[rowKeyOf(id)]
	if !found {
		return item{}
	}
	values := t.values.Map(row)
	return item{id: values["id"], values: values, keptTags: t.keptTags[row]}
}

// named returns the ids that end in a name, as Azure spelled them and in no order.
func (t *table) named(name string) (ids []string) {
	name = strings.ToLower(name)
	for key, row := range t.rows {
		if key.name == name {
			ids = append(ids, t.values.Get(row, "id"))
		}
	}
	return ids
}
