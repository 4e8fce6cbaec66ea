package notify

import (
	"encoding/json"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/plaintext"
)

// Slack refuses a whole message that breaks one limit. It counts characters,
// so counting bytes is on the safe side.
const (
	slackMaxBlocks    = 50
	slackMaxTextBytes = 3000
	// Slack states no limit for the whole. This one keeps a message readable.
	slackMaxBytes = 16_000
)

func init() {
	const replaceIt = "the webhook was revoked or its URL is incomplete; create a new one"
	formats["slack"] = format{
		encode:    chat(renderSlack),
		mention:   slackMention,
		successes: chatSuccesses,
		hints: hints{byCode: map[string]string{
			"no_service":          replaceIt,
			"invalid_token":       replaceIt,
			"channel_not_found":   "the channel was deleted; create a webhook for another",
			"channel_is_archived": "unarchive the channel, or create a webhook for another",
			"action_prohibited":   "a workspace admin has restricted posting to the channel",
			"invalid_blocks":      "Slack refused the layout, which is a bug in azdrift",
			"invalid_payload":     "check that the URL is an incoming webhook",
		}},
	}
}

var slackID = regexp.MustCompile(`^[UWS][A-Z0-9]{2,20}$`)

func slackMention(who string) (string, error) {
	switch who = strings.TrimPrefix(who, "@"); {
	case who == "here" || who == "channel":
		return "<!" + who + ">", nil
	case !slackID.MatchString(who):
		return "", errors.New("mention takes the ids of Slack members (U…) or user groups (S…), here or channel, and no names")
	case who[0] == 'S':
		return "<!subteam^" + who + ">", nil
	}
	return "<@" + who + ">", nil
}

type slackMessage struct {
	// Text is what a phone's notification shows. Slack parses it, so it holds no names.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	UnfurlLinks bool         `json:"unfurl_links"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text,omitempty"`
	Elements []slackText `json:"elements,omitempty"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

var slackMarks = map[tone]string{toneNeutral: "🔵", toneGood: "✅", toneWarning: "🟠", toneCritical: "🔴"}

func renderSlack(m message) ([]byte, bool, error) {
	blocks := slices.Concat(
		[]slackBlock{{Type: "header", Text: plainText(slackMarks[m.tone] + " " + m.title)}},
		sections(m.caution),
		smallPrint(m.byline),
		slackList(m.findings, m.more),
		smallPrint(m.footer),
		slackList(m.notices, m.moreNotices),
	)
	if m.mentions != nil {
		blocks = slices.Insert(blocks, 1, markdownSection(m.mentionMarkup()))
	}
	encoded, err := json.Marshal(slackMessage{Text: m.title + separator + m.byline, Blocks: blocks})
	return encoded, len(blocks) <= slackMaxBlocks && len(encoded) <= slackMaxBytes, err
}

func slackList(entries []entry, more string) []slackBlock {
	var blocks []slackBlock
	for i, e := range entries {
		if i == 0 || entries[i-1].full {
			blocks = append(blocks, slackBlock{Type: "divider"})
		}
		heading := slackMarks[e.tone] + " *" + e.status + "*"
		for _, l := range e.links {
			heading += separator + "<" + html.EscapeString(l.URL) + "|" + l.Title + ">"
		}
		blocks = append(append(blocks, markdownSection(heading)), sections(e.lines()...)...)
		if len(e.steps) > 0 {
			blocks = append(append(blocks, markdownSection("*What to do*")), sections(e.steps...)...)
		}
	}
	return append(blocks, sections(more)...)
}

// markdownSection is for our own words only: mrkdwn has no escape for * _ ~ or `.
func markdownSection(text string) slackBlock {
	return slackBlock{Type: "section", Text: &slackText{Type: "mrkdwn", Text: text, Verbatim: true}}
}

// sections packs lines into as few plain sections as hold them.
func sections(lines ...string) []slackBlock {
	var blocks []slackBlock
	for line := range strings.Lines(plaintext.Join("\n", lines...)) {
		line = strings.TrimSuffix(line, "\n")
		if last := len(blocks) - 1; last >= 0 && len(blocks[last].Text.Text)+len(line) < slackMaxTextBytes {
			blocks[last].Text.Text += "\n" + line
		} else {
			blocks = append(blocks, slackBlock{Type: "section", Text: plainText(line)})
		}
	}
	return blocks
}

func smallPrint(text string) []slackBlock {
	if text == "" {
		return nil
	}
	return []slackBlock{{Type: "context", Elements: []slackText{*plainText(text)}}}
}

func plainText(text string) *slackText {
	return &slackText{Type: "plain_text", Text: text, Emoji: new(false)}
}
