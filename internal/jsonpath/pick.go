package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	separator = ','
	countStep = "#"
)

// Selection says what to keep of an object.
type Selection struct {
	// Paths are dotted. One runs through lists, and what it reaches there is
	// joined with commas; an element that is null or lacks the rest of the path
	// leaves an empty item. A last step "#" counts elements, and any other value
	// but null counts as one. A path whose first key is missing has no entry.
	Paths []string
	// Keys are top-level members that get the value "" if they are present.
	Keys []string
	// Raw are top-level members that are kept as JSON text. No path may start
	// with one of them.
	Raw []string
}

// Picker reads objects, one after another, and reuses its buffers between
// them. It is not safe for concurrent use.
type Picker struct {
	root  node
	slots []*slot
	// objects numbers the objects entered so far, at any depth.
	objects uint64
}

// node is one step that some paths share.
type node struct {
	children map[string]*node
	// value and count belong to the paths that end here.
	value, count *slot
	// items are the slots that get one item per element if this is a list.
	items []*slot
	raw   bool
	// seenIn is the number of the last object that had this member.
	seenIn uint64
}

// slot gathers the text of one path.
type slot struct {
	path  string
	first *node
	text  []byte
	// recent lets objects share strings: most paths have only a few values.
	recent [8]string
	next   int
}

// Compile returns a picker for a selection.
func Compile(selection Selection) *Picker {
	p := &Picker{}
	for _, path := range selection.Paths {
		p.addPath(path)
	}
	for _, name := range selection.Raw {
		p.addPath(name)
		p.root.child(name).raw = true
	}
	for _, name := range selection.Keys {
		p.addSlot(name, p.root.child(name))
	}
	return p
}

func (p *Picker) addPath(path string) {
	steps := strings.Split(path, ".")
	s := p.addSlot(path, p.root.child(steps[0]))
	if s == nil {
		return
	}
	n := &p.root
	for i, step := range steps {
		n = n.child(step)
		if i == len(steps)-2 && steps[i+1] == countStep {
			n.count = s
			return
		}
		n.items = append(n.items, s)
	}
	n.value = s
}

// addSlot returns nil if the path has a slot already.
func (p *Picker) addSlot(path string, first *node) *slot {
	if slices.ContainsFunc(p.slots, func(s *slot) bool { return s.path == path }) {
		return nil
	}
	s := &slot{path: path, first: first}
	p.slots = append(p.slots, s)
	return s
}

func (n *node) child(name string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[name] == nil {
		n.children[name] = &node{}
	}
	return n.children[name]
}

// Pick consumes the next value, an object or null, and returns the selected
// values by path. Booleans are "true" and "false", and numbers plain decimals.
// Null, an empty list and an object at the end of a path are "".
func (p *Picker) Pick(d *jsontext.Decoder) (map[string]string, error) {
	for _, s := range p.slots {
		s.text = s.text[:0]
	}
	top := p.objects + 1
	if err := p.object(d, &p.root); err != nil {
		return nil, err
	}
	present := 0
	for _, s := range p.slots {
		if s.first.seenIn == top {
			present++
		}
	}
	values := make(map[string]string, present)
	for _, s := range p.slots {
		if s.first.seenIn == top {
			values[s.path] = s.intern()
		}
	}
	return values, nil
}

func (p *Picker) object(d *jsontext.Decoder, n *node) error {
	p.objects++
	current := p.objects
	return Members(d, func(name []byte) error {
		child := n.children[string(name)]
		if child == nil {
			return Skip(d)
		}
		if child.seenIn == current {
			return ErrDuplicate
		}
		child.seenIn = current
		return p.member(d, child)
	})
}

func (p *Picker) member(d *jsontext.Decoder, n *node) error {
	if n.raw {
		value, err := d.ReadValue()
		n.value.text = append(n.value.text, value...)
		return err
	}
	isNull := d.PeekKind() == 'n'
	count, err := p.value(d, n)
	if n.count != nil && !isNull {
		n.count.text = strconv.AppendInt(n.count.text, count, 10)
	}
	return err
}

// value consumes one value and returns how many elements it counts as.
func (p *Picker) value(d *jsontext.Decoder, n *node) (count int64, err error) {
	switch kind := d.PeekKind(); {
	case kind == '[':
		err = Elements(d, func() error {
			if count++; count > 1 {
				for _, s := range n.items {
					s.text = append(s.text, separator)
				}
			}
			_, err := p.value(d, n)
			return err
		})
		return count, err
	case kind == '{' && n.children != nil:
		return 1, p.object(d, n)
	case kind == '{' || n.value == nil:
		return 1, Skip(d)
	default:
		n.value.text, err = AppendText(n.value.text, d)
		return 1, err
	}
}

func (s *slot) intern() string {
	for _, known := range s.recent {
		if known == string(s.text) {
			return known
		}
	}
	text := string(s.text)
	s.recent[s.next] = text
	s.next = (s.next + 1) % len(s.recent)
	return text
}
