package schema

import (
	"strings"

	"github.com/mcpform/mcpform/internal/mask"
)

const (
	// harmlessMark starts "${harmless:TEXT}", which stands for TEXT and is never refused.
	harmlessMark = "${harmless:"
	useVariable  = `write "${env:NAME}" in its place`
	// minQuoted is the length from which a credential is looked for in faults. A shorter one would garble them.
	minQuoted = 4
)

// unmark returns a string without its marks, and as the judge gets it: without
// the marked texts either.
func unmark(s string) (text, judged string) {
	before, after, found := strings.Cut(s, harmlessMark)
	inside, rest, closed := strings.Cut(after, "}")
	if !found || !closed {
		return s, s
	}
	if strings.HasSuffix(before, "$") { // "$${" is no mark
		text, judged = unmark(after)
		return before + harmlessMark + text, before + harmlessMark + judged
	}
	text, judged = unmark(rest)
	return before + inside + text, before + judged
}

// screen refuses a credential in plain text, since manifests get committed. It
// returns the value without its marks.
func (l *loader) screen(n *node, name, fix string) *node {
	_, judged := unmark(n.str())
	return l.admit(n, mask.Judge(name, judged), mask.Likely, fix)
}

// screenWords is [loader.screen] for the words of a command line.
func (l *loader) screenWords(words []*node, refused mask.Verdict) []*node {
	judged := make([]string, len(words))
	for i, word := range words {
		_, judged[i] = unmark(word.str())
	}
	admitted := make([]*node, len(words))
	for i, judgement := range mask.JudgeWords("command", judged) {
		admitted[i] = l.admit(words[i], judgement, refused, useVariable)
	}
	return admitted
}

func (l *loader) admit(n *node, judgement mask.Judgement, refused mask.Verdict, fix string) *node {
	if judgement.Verdict() >= refused {
		l.credentials = append(l.credentials, judgement.Parts(refused)...)
		l.fail(n, `this looks like a credential, and manifests get committed; %s. If it is none, write it as "%sTEXT}"`,
			fix, harmlessMark)
	}
	if !strings.Contains(n.str(), harmlessMark) {
		return n
	}
	// A copy, since a host's override shares the nodes of its server and screens them again.
	unmarked := *n
	unmarked.text, _ = unmark(n.text)
	return &unmarked
}

// conceal keeps a credential out of a fault, which may end up in a CI log. The
// lines that it quotes are judged too, since a faulty value is never screened.
func (l *loader) conceal(f *Fault) {
	faults := append([]*Fault{f}, f.Related...)
	credentials := append(mask.Judge("", f.Message).Parts(mask.Certain), l.credentials...)
	for _, each := range faults {
		source := mask.Judge("", each.Source)
		credentials = append(credentials, source.Parts(mask.Likely)...)
		each.Source = source.Hide(mask.Likely)
	}
	for _, credential := range credentials {
		for _, each := range faults {
			each.Source = strings.ReplaceAll(each.Source, `"`+credential+`"`, `"`+mask.Stars+`"`)
			if len(credential) >= minQuoted {
				each.Source = strings.ReplaceAll(each.Source, credential, mask.Stars)
				each.Message = strings.ReplaceAll(each.Message, credential, mask.Stars)
				each.Cause = strings.ReplaceAll(each.Cause, credential, mask.Stars)
			}
		}
	}
}
