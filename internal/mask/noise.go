package mask

import (
	"iter"
	"strings"
)

// minGenerated is how much noise makes a text look generated.
const minGenerated = 16

const digits = "0123456789"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// isLower takes the letters of other scripts for lower case.
func isLower(c byte) bool { return 'a' <= c && c <= 'z' || c >= 0x80 }

func isMark(r rune) bool {
	return r < 0x80 && !isDigit(byte(r)) && !isUpper(byte(r)) && !isLower(byte(r))
}

// syllables splits a text at marks, at digits and where the case changes:
// "getHTTPUrl2" gives get, HTTP, Url and 2.
func syllables(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range strings.FieldsFuncSeq(s, isMark) {
			start := 0
			for i := 1; i <= len(piece); i++ {
				if i < len(piece) && !startsSyllable(piece, i) {
					continue
				}
				if !yield(piece[start:i]) {
					return
				}
				start = i
			}
		}
	}
}

func startsSyllable(s string, i int) bool {
	if isDigit(s[i]) != isDigit(s[i-1]) {
		return true
	}
	return isUpper(s[i]) && (isLower(s[i-1]) || i+1 < len(s) && isLower(s[i+1]))
}

// isSpeakable reports whether letters could be a word.
func isSpeakable(word string) bool {
	vowels, consonants, mostConsonants := 0, 0, 0
	for i := range len(word) {
		consonants++
		if word[i] >= 0x80 || strings.IndexByte("aeiouyAEIOUY", word[i]) >= 0 {
			vowels, consonants = vowels+1, 0
		}
		mostConsonants = max(mostConsonants, consonants)
	}
	return vowels > 0 && mostConsonants < 6 && (len(word) < 12 || 4*vowels >= len(word))
}

// oddness counts a run's syllables, and its characters that are unlikely in words.
func oddness(piece string) (odd, count int) {
	for syllable := range syllables(piece) {
		count++
		switch {
		case len(syllable) == 1, !isSpeakable(syllable):
			odd += len(syllable)
		case len(syllable) == 2:
			odd++
		}
	}
	if len(piece) >= minGenerated { // in a short word one rare letter says nothing
		for _, r := range piece {
			if strings.ContainsRune("jqxzJQXZ", r) {
				odd++
			}
		}
	}
	return odd, count
}

// isNoise reports whether a run of letters and digits is unlike what people write.
func isNoise(piece string) bool {
	odd, count := oddness(piece)
	switch {
	case len(piece) <= 5: // k8s and x86 are words, aBc is not
		return count > 3 || count > 1 && odd > 0 && !strings.ContainsAny(piece, digits)
	case count == 1 && len(piece) == len("20060102") && strings.HasPrefix(piece, "20"):
		return false
	case len(piece) >= minGenerated:
		numbers := strings.FieldsFunc(piece, func(r rune) bool { return r < '0' || r > '9' })
		return len(numbers) >= 3 || 4*odd > len(piece) || 3*count > len(piece) && 5*odd > len(piece)
	}
	return 3*odd > len(piece)
}

// mayBeGenerated asks less than [isGenerated]: that a long run in a text is even a
// little odd. That is too little to refuse it, and too much to show it.
func mayBeGenerated(s string) bool {
	for piece := range strings.FieldsFuncSeq(s, isMark) {
		if len(piece) < minGenerated {
			continue
		}
		if odd, _ := oddness(piece); 8*odd > len(piece) {
			return true
		}
	}
	return false
}

// noise counts the characters of a text that are not words.
func noise(s string) int {
	n := 0
	for piece := range strings.FieldsFuncSeq(s, isMark) {
		if isNoise(piece) {
			n += len(piece)
		}
	}
	return n
}

// isGenerated reports whether a text looks like a program's random output.
func isGenerated(s string) bool {
	if len(s) < minGenerated {
		return false
	}
	isGrouped := strings.Count(s, "-") >= 3 && strings.ContainsAny(s, digits)
	return noise(s) >= minGenerated || isGrouped && (uuid().MatchString(s) || licenceKey().MatchString(s))
}
