package azure

import (
	"path"
	"strings"
	"unique"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/columnar"
)

// table holds the items of a list, compactly, since a pass may hold a whole tenant.
// The zero value is empty.
type table struct {
	// values lack the id, which is a collection's path and a name, both as Azure spelled them.
	values                       columnar.Table[string]
	collections, names, keptTags columnar.Column[string]
	rows                         map[rowKey]int
}

// rowKey is a [compare.Key] in the same two parts.
type rowKey struct {
	collection unique.Handle[string]
	name       string
}

func splitID(id string) (collection, name string) { return path.Split(strings.TrimSuffix(id, "/")) }

// add takes over the item's values.
func (t *table) add(found item) {
	if t.rows == nil {
		t.rows = map[rowKey]int{}
	}
	delete(found.values, "id")
	row := t.values.Add(found.values)
	collection, name := splitID(found.id)
	name = strings.Clone(name) // Or it would keep the whole id.
	t.collections.Set(row, unique.Make(collection).Value())
	t.names.Set(row, name)
	t.keptTags.Set(row, found.keptTags)
	t.rows[rowKey{unique.Make(compare.Key(collection)), strings.ToLower(name)}] = row
}

func (t *table) size() int { return len(t.rows) }

func (t *table) id(row int) string { return t.collections.At(row) + t.names.At(row) }

// get returns the zero item for a resource that the table lacks.
func (t *table) get(key string) item {
	collection, name := splitID(key)
	row, found := t.rows[rowKey{unique.Make(compare.Key(collection)), name}]
	if !found {
		return item{}
	}
	values := t.values.Map(row)
	values["id"] = t.id(row)
	return item{id: values["id"], values: values, keptTags: t.keptTags.At(row)}
}

// named returns the ids that end in a name, in no order.
func (t *table) named(name string) (ids []string) {
	name = strings.ToLower(name)
	for key, row := range t.rows {
		if key.name == name {
			ids = append(ids, t.id(row))
		}
	}
	return ids
}
