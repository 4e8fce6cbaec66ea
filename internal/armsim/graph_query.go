package armsim

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// query is a parsed statement in the part of Kusto that the simulator knows:
// where with =~ or in~, extend, order by and project. Anything else is refused,
// so a text that escapes from its quotes does not pass unnoticed.
type query struct {
	table  string
	stages []stage
}

type (
	stage      func([]*row) []*row
	expression func(*row) any
)

// row decodes its columns only if the query looks past the id and the type.
type row struct {
	id, armType string
	load        func() object
	columns     object
}

func (r *row) all() object {
	if r.columns == nil {
		r.columns = r.load()
	}
	return r.columns
}

func (r *row) column(name string) any {
	switch {
	case r.columns == nil && name == "id":
		return r.id
	case r.columns == nil && name == "type":
		return r.armType
	}
	return r.all()[name]
}

var (
	tokenPattern = regexp.MustCompile(`^(?:'(?:[^'\\\n]|\\['"\\])*'|in~|=~|[A-Za-z_]\w*|[|(),.=])`)
	namePattern  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	unescaper    = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
)

// parser keeps its first error, after which it sees no more tokens.
type parser struct {
	tokens  []string
	columns []string
	err     error
}

func parseQuery(text string) (*query, error) {
	p := &parser{}
	for text = strings.TrimSpace(text); text != ""; {
		token := tokenPattern.FindString(text)
		if token == "" {
			return nil, fmt.Errorf("syntax error at %.20q", text)
		}
		p.tokens, text = append(p.tokens, token), strings.TrimSpace(text[len(token):])
	}
	q := &query{table: strings.ToLower(p.name())}
	if q.table != resourcesTable && q.table != changesTable {
		return nil, errors.New("the table is not known")
	}
	p.columns = slices.Clone(graphColumns)
	for len(p.tokens) > 0 {
		p.expect("|")
		q.stages = append(q.stages, p.stage())
	}
	return q, p.err
}

func (p *parser) fail(format string, args ...any) {
	if p.tokens = nil; p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *parser) accept(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *parser) expect(token string) {
	if found := p.next(); found != token {
		p.fail("want %s, not %q", token, found)
	}
}

func (p *parser) name() string {
	token := p.next()
	if !namePattern.MatchString(token) {
		p.fail("want a name, not %q", token)
	}
	return token
}

func (p *parser) literal() string {
	token := p.next()
	if !strings.HasPrefix(token, "'") {
		p.fail("want a string, not %q", token)
		return ""
	}
	return unescaper.Replace(token[1 : len(token)-1])
}

func (p *parser) commaSeparated(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

func (p *parser) stage() stage {
	switch operator := p.name(); operator {
	case "where":
		return p.where()
	case "order":
		return p.order()
	case "extend", "project":
		return p.assignments(operator == "extend")
	default:
		p.fail("the operator %q is not known", operator)
		return nil
	}
}

func (p *parser) where() stage {
	operand, wanted := p.expression(), map[string]bool{}
	add := func() { wanted[strings.ToLower(p.literal())] = true }
	if p.accept("in~") {
		p.expect("(")
		p.commaSeparated(add)
		p.expect(")")
	} else {
		p.expect("=~")
		add()
	}
	return func(rows []*row) []*row {
		return slices.DeleteFunc(rows, func(r *row) bool { return !wanted[strings.ToLower(asText(operand(r)))] })
	}
}

func (p *parser) order() stage {
	p.expect("by")
	key, direction := p.expression(), 1
	if !p.accept("asc") {
		p.expect("desc")
		direction = -1
	}
	return func(rows []*row) []*row {
		slices.SortStableFunc(rows, func(a, b *row) int { return direction * strings.Compare(asText(key(a)), asText(key(b))) })
		return rows
	}
}

func (p *parser) assignments(keepOthers bool) stage {
	var names []string
	if keepOthers {
		names = slices.Clone(p.columns)
	}
	values := map[string]expression{}
	p.commaSeparated(func() {
		name := p.name()
		if values[name] != nil {
			p.fail("the column %s is given twice", name)
		}
		if names = append(names, name); p.accept("=") {
			values[name] = p.expression()
		} else {
			values[name] = p.column(name)
		}
	})
	p.columns = names
	return func(rows []*row) []*row {
		for _, r := range rows {
			columns := object{}
			if keepOthers {
				columns = r.all()
			}
			for name, value := range values {
				columns[name] = value(r)
			}
			r.columns = columns
		}
		return rows
	}
}

func (p *parser) column(name string) expression {
	if !slices.Contains(p.columns, name) {
		p.fail("there is no column %q", name)
	}
	return func(r *row) any { return r.column(name) }
}

func (p *parser) expression() expression {
	name := p.name()
	if p.accept("(") {
		defer p.expect(")")
		return p.function(name)
	}
	value := p.column(name)
	for p.accept(".") {
		outer, member := value, p.name()
		value = func(r *row) any {
			inner, _ := outer(r).(object)
			return inner[member]
		}
	}
	return value
}

func (p *parser) function(name string) expression {
	switch name {
	case "tostring", "todatetime": // The simulator's times sort as text.
		argument := p.expression()
		return func(r *row) any { return asText(argument(r)) }
	case "pack":
		members := map[string]expression{}
		p.commaSeparated(func() {
			key := p.literal()
			p.expect(",")
			members[key] = p.expression()
		})
		return func(r *row) any {
			packed := make(object, len(members))
			for key, member := range members {
				packed[key] = member(r)
			}
			return packed
		}
	}
	p.fail("the function %q is not known", name)
	return nil
}

func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return fmt.Sprint(value)
}
