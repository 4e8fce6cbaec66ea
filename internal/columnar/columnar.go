// Package columnar holds many maps in little memory. The resources of one type agree
// on most attributes, so a table stores each attribute as a column, and a column
// whose rows all agree as one cell.
package columnar

import (
	"iter"
	"maps"
	"slices"
)

// Column has a value for each row. The zero value has the zero value in all.
type Column[V comparable] struct {
	// Rows past the last cell repeat it.
	cells []V
}

// At returns a row's value.
func (c *Column[V]) At(row int) (value V) {
	if len(c.cells) == 0 {
		return value
	}
	return c.cells[min(row, len(c.cells)-1)]
}

// Set takes each row once, in order.
func (c *Column[V]) Set(row int, value V) {
	last := c.At(row)
	if value == last {
		return
	}
	for len(c.cells) <= row {
		c.cells = append(c.cells, last)
	}
	c.cells[row] = value
}

// Table holds maps as rows. The zero value is empty. It may be read concurrently once
// nothing more is added.
type Table[V comparable] struct {
	columns []keyed[V]
	rows    int
}

type keyed[V comparable] struct {
	key     string
	values  Column[V]
	present Column[bool]
}

// Add stores a copy of a map, and returns its row.
func (t *Table[V]) Add(values map[string]V) (row int) {
	row, known := t.rows, 0
	t.rows++
	for i := range t.columns {
		if t.columns[i].set(row, values) {
			known++
		}
	}
	if known == len(values) {
		return row
	}
	for key := range values {
		if !slices.ContainsFunc(t.columns, func(c keyed[V]) bool { return c.key == key }) {
			t.columns = append(t.columns, keyed[V]{key: key})
			t.columns[len(t.columns)-1].set(row, values)
		}
	}
	return row
}

func (c *keyed[V]) set(row int, values map[string]V) bool {
	value, present := values[c.key]
	c.values.Set(row, value)
	c.present.Set(row, present)
	return present
}

// Map returns a new map that equals the one that was added as a row.
func (t *Table[V]) Map(row int) map[string]V {
	values := make(map[string]V, len(t.columns))
	maps.Insert(values, t.All(row))
	return values
}

// All yields the entries of a row.
func (t *Table[V]) All(row int) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for i := range t.columns {
			if c := &t.columns[i]; c.present.At(row) && !yield(c.key, c.values.At(row)) {
				return
			}
		}
	}
}
