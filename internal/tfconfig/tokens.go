package tfconfig

import "fmt"

// checkTokens refuses source that is too dense to parse. The parser holds all
// its tokens at once, at some hundred bytes each.
func checkTokens(text []byte, path string) error {
	if len(text) > maxFileTokens && countTokens(text) > maxFileTokens {
		return fmt.Errorf("%s: more than %d words and signs; split the file", path, maxFileTokens)
	}
	return nil
}

// countTokens counts words, signs and line ends, in strings and comments too. That
// is about the most that the lexer can make of the text.
func countTokens(text []byte) int {
	count, inWord := 0, false
	for _, c := range text {
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_'
		if c != ' ' && c != '\t' && (!letter || !inWord) {
			count++
		}
		inWord = letter
	}
	return count
}
