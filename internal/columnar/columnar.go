// Package columnar holds many maps in little memory. The resources of one type agree
// on most attributes, so a table stores each attribute as a column, and a column
// whose rows all agree as one cell.
package columnar

import "iter"

// Table holds maps as rows. The zero value is empty. It may be read concurrently once
// nothing more is added.
type Table[V comparable] struct {
	columns []column[V]
	rows    int
}

// column has the values of one key. Rows past its last cell repeat that cell.
type column[V comparable] struct {
	key   string
	cells []cell[V]
}

type cell[V comparable] struct {
	value   V
	present bool
}

// Add stores a copy of a map, and returns its row.
func (t *Table[V]) Add(values map[string]V) (row int) {
	row, known := t.rows, 0
	t.rows++
	for i := range t.columns {
		value, present := values[t.columns[i].key]
		if t.columns[i].set(row, cell[V]{value, present}); present {
			known++
		}
	}
	if known == len(values) {
		return row
	}
	for key, value := range values {
		if t.column(key) == nil {
			added := column[V]{key, make([]cell[V], 1)}
			added.set(row, cell[V]{value, true})
			t.columns = append(t.columns, added)
		}
	}
	return row
}

// Get returns one value of a row, or the zero value.
func (t *Table[V]) Get(row int, key string) (value V) {
	if c := t.column(key); c != nil {
		return c.at(row).value
	}
	return value
}

// Map returns a new map that equals the one that was added as a row.
func (t *Table[V]) Map(row int) map[string]V {
	values := make(map[string]V, len(t.columns))
	for key, value := range t.All(row) {
		values[key] = value
	}
	return values
}

// All yields the entries of a row.
func (t *Table[V]) All(row int) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for i := range t.columns {
			if c := t.columns[i].at(row); c.present && !yield(t.columns[i].key, c.value) {
				return
			}
		}
	}
}

func (t *Table[V]) column(key string) *column[V] {
	for i := range t.columns {
		if t.columns[i].key == key {
			return &t.columns[i]
		}
	}
	return nil
}

func (c *column[V]) at(row int) cell[V] { return c.cells[min(row, len(c.cells)-1)] }

// set takes the rows in order.
func (c *column[V]) set(row int, next cell[V]) {
	last := c.at(row)
	if next == last {
		return
	}
	for len(c.cells) <= row {
		c.cells = append(c.cells, last)
	}
	c.cells[row] = next
}
