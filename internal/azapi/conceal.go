package azapi

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
)

// concealedMark is the one that [catalog.IsConcealed] knows.
const (
	concealedMark = "\x00"
	digestSize    = 8
)

func isConcealed(text string) bool { return strings.HasPrefix(text, concealedMark) }

// conceal leaves two digests of a text: without its letter case, and with it.
func conceal(text string) string {
	if text == "" || isConcealed(text) {
		return text
	}
	folded, exact := sha256.Sum256([]byte(strings.ToLower(text))), sha256.Sum256([]byte(text))
	return concealedMark + hex.EncodeToString(folded[:digestSize]) + hex.EncodeToString(exact[:digestSize])
}

func equalFold(a, b string) bool {
	a, b = conceal(a), conceal(b)
	n := min(len(a), len(b), len(concealedMark)+hex.EncodedLen(digestSize))
	return a == b || n > 0 && a[:n] == b[:n]
}

func concealUnless(value Value, keep func(text string, path Path) bool) Value {
	return mapLeaves(value, nil, func(leaf Value, path Path) Value {
		if text, isText := leaf.(string); isText && !keep(text, path) {
			return conceal(text)
		}
		return leaf
	})
}

func concealAll(value Value) Value {
	return concealUnless(value, func(string, Path) bool { return false })
}

func concealBody(body Value, texts []string) Value {
	queries := parse(texts)
	return concealUnless(body, func(text string, path Path) bool {
		dotted := path.String()
		return isRedacted(text) || catalog.HarmlessInBody(dotted) || queries.lookInto(dotted)
	})
}
