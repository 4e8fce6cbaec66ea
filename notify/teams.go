package notify

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/azdrift/azdrift/internal/armid"
)

// Teams drops a card over 28 KB, as measured after its own additions, and by
// then has told the sender that all went well.
const teamsMaxBytes = 19_000

func init() {
	formats["teams"] = format{
		encode:    chat(renderTeams),
		mention:   teamsMention,
		successes: chatSuccesses,
		warn:      warnOfConnector,
		hints: hints{byStatus: map[int]string{
			http.StatusBadRequest:   "the workflow may be turned off, or the URL cut short",
			http.StatusUnauthorized: teamsAccessHint,
			http.StatusForbidden:    teamsAccessHint,
			http.StatusNotFound:     "the workflow was deleted, or the URL is incomplete",
		}},
	}
}

const teamsAccessHint = `copy the whole URL again, and let "Anyone" trigger the workflow`

func warnOfConnector(host string) string {
	if strings.HasSuffix(host, ".webhook.office.com") || host == "outlook.office.com" || host == "outlook.office365.com" {
		return "this is the URL of a retired Office 365 connector, which may accept messages and drop them: create a Teams workflow and use its URL"
	}
	return ""
}

// principalName is compiled when needed: a counted repeat is slow to compile.
var principalName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.'#+-]{1,100}@[\w.-]{1,100}$`) })

func teamsMention(who string) (string, error) {
	if !principalName().MatchString(who) && !armid.IsGUID(who) {
		return "", errors.New("mention takes the user principal names, such as ana@example.com, or Entra object ids of Teams users")
	}
	return "<at>" + who + "</at>", nil
}

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string  `json:"contentType"`
	ContentURL  *string `json:"contentUrl"`
	Content     card    `json:"content"`
}

type card struct {
	Type         string        `json:"type"`
	Schema       string        `json:"$schema"`
	Version      string        `json:"version"`
	FallbackText string        `json:"fallbackText"`
	Body         []cardElement `json:"body"`
	Teams        cardOptions   `json:"msteams"`
}

type cardOptions struct {
	Width    string        `json:"width"`
	Entities []cardMention `json:"entities,omitempty"`
}

type cardMention struct {
	Type      string            `json:"type"`
	Text      string            `json:"text"`
	Mentioned map[string]string `json:"mentioned"`
}

// cardElement is a Container or a RichTextBlock. TextBlock and FactSet parse
// markdown, so the card has none but the TextBlock that mentions need.
type cardElement struct {
	Text      string        `json:"text,omitempty"`
	Wrap      bool          `json:"wrap,omitempty"`
	Type      string        `json:"type"`
	Style     string        `json:"style,omitempty"`
	Spacing   string        `json:"spacing,omitempty"`
	Separator bool          `json:"separator,omitempty"`
	Items     []cardElement `json:"items,omitempty"`
	Inlines   []textRun     `json:"inlines,omitempty"`
}

type textRun struct {
	Type   string      `json:"type"`
	Text   string      `json:"text"`
	Size   string      `json:"size,omitempty"`
	Weight string      `json:"weight,omitempty"`
	Color  string      `json:"color,omitempty"`
	Subtle bool        `json:"isSubtle,omitempty"`
	Action *cardAction `json:"selectAction,omitempty"`
}

type cardAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// cardColors name both text colors and container styles.
var cardColors = map[tone]string{toneGood: "good", toneWarning: "warning", toneCritical: "attention"}

func renderTeams(m message) ([]byte, bool, error) {
	body, options := []cardElement{cardBanner(m)}, cardOptions{Width: "Full"}
	if m.mentions != nil {
		body = append(body, cardElement{Type: "TextBlock", Text: m.mentionMarkup(), Wrap: true})
	}
	for _, mention := range m.mentions {
		options.Entities = append(options.Entities, cardMention{"mention", mention.markup, map[string]string{"id": mention.who, "name": mention.who}})
	}
	body = append(body, cardList(m.findings, m.more)...)
	body = append(body, paragraph("medium", textRun{Text: m.footer, Subtle: true})...)
	body = append(body, cardList(m.notices, m.moreNotices)...)
	encoded, err := json.Marshal(teamsMessage{Type: "message", Attachments: []teamsAttachment{{
		ContentType: "application/vnd.microsoft.card.adaptive",
		Content: card{
			Type:   "AdaptiveCard",
			Schema: "http://adaptivecards.io/schemas/adaptive-card.json",
			// Workflows refuses 1.5.
			Version:      "1.4",
			FallbackText: m.title,
			Body:         body,
			Teams:        options,
		},
	}}})
	return encoded, escapedSize(encoded) <= teamsMaxBytes, err
}

// escapedSize is the size of a JSON text if a relay rewrites it in ASCII.
func escapedSize(encoded []byte) int {
	size := 0
	for _, r := range string(encoded) {
		if r < utf8.RuneSelf {
			size++
		} else {
			size += len(`\u0000`) * utf16.RuneLen(r)
		}
	}
	return size
}

func cardBanner(m message) cardElement {
	banner := cardElement{Type: "Container", Style: cmp.Or(cardColors[m.tone], "emphasis")}
	banner.Items = slices.Concat(
		paragraph("", textRun{Text: m.title, Size: "large", Weight: "bolder", Color: cardColors[m.tone]}),
		paragraph("small", textRun{Text: m.caution, Weight: "bolder"}),
		paragraph("small", textRun{Text: m.byline, Size: "small", Subtle: true}),
	)
	return banner
}

func cardList(entries []entry, more string) []cardElement {
	var list []cardElement
	for i, e := range entries {
		list = append(list, cardElement{Type: "Container", Spacing: "medium", Separator: i > 0, Items: cardEntry(e)})
	}
	return append(list, paragraph("medium", textRun{Text: more, Weight: "bolder"})...)
}

func cardEntry(e entry) []cardElement {
	name, gap := textRun{Text: e.name, Weight: "bolder"}, "none"
	if e.full {
		name.Size, gap = "medium", "small"
	}
	heading := []textRun{name}
	for _, l := range e.links {
		heading[len(heading)-1].Text += "  "
		heading = append(heading, textRun{Text: l.Title, Color: "accent", Action: &cardAction{Type: "Action.OpenUrl", Title: l.Title, URL: l.URL}})
	}
	items := slices.Concat(
		paragraph("", textRun{Text: e.status, Weight: "bolder", Color: cardColors[e.tone]}),
		paragraph("none", heading...),
		paragraph("none", textRun{Text: e.where, Size: "small", Subtle: true}),
		paragraph(gap, textRun{Text: e.text}),
		paragraph("none", textRun{Text: e.command, Size: "small"}),
	)
	for _, f := range e.facts {
		value := textRun{Text: f.text}
		if f.alarming {
			value.Color, value.Weight = cardColors[toneCritical], "bolder"
		}
		items = append(items, paragraph(gap, textRun{Text: f.label + ": ", Subtle: true}, value)...)
	}
	if len(e.steps) == 0 {
		return items
	}
	steps := cardElement{Type: "Container", Style: "emphasis", Items: paragraph("", textRun{Text: "What to do", Weight: "bolder"})}
	for _, step := range e.steps {
		spacing, size := "small", ""
		for line := range strings.Lines(step) {
			steps.Items = append(steps.Items, paragraph(spacing, textRun{Text: strings.TrimSpace(line), Size: size})...)
			// Rich text breaks no long word, so code is small to fit a phone.
			spacing, size = "none", "small"
		}
	}
	return append(items, steps)
}

// paragraph returns one element, or none if all the runs are empty.
func paragraph(spacing string, runs ...textRun) []cardElement {
	block := cardElement{Type: "RichTextBlock", Spacing: spacing}
	for _, run := range runs {
		if run.Text != "" {
			run.Type = "TextRun"
			block.Inlines = append(block.Inlines, run)
		}
	}
	if len(block.Inlines) == 0 {
		return nil
	}
	return []cardElement{block}
}
