package mask

import (
	"slices"
	"strings"
)

// kind is what a name says of its value.
type kind uint8

const (
	unnamed    kind = iota // nothing
	setting                // LOG_LEVEL: words are harmless
	program                // command: so is its first word
	identifier             // TENANT_ID: it may be generated text, too
	account                // --user: a password may follow a colon
	connection             // DATABASE: a password may follow a slash
	webhook                // SLACK_WEBHOOK_URL: the address is the credential
	doubtful               // SESSION: a credential, unless it is plain words
	secret                 // API_KEY: a credential

	// These come only from the words around it, in a command line.
	portOrPassword // after -p, where a user is named too
	attached       // -pPASSWORD
	ownPair        // NAME=WORD, where the name is not the word's
)

// isSetting reports whether any readable value of the kind is harmless.
func (k kind) isSetting() bool {
	return k == setting || k == program || k == identifier || k == account
}

var (
	isPasswordWord = set(`password passwords passwd pass pwd pw passphrase passcode mnemonic pin psk pgpassword sshpass`)
	isSecretWord   = set(`secret token key apikey pat auth authorization cookie cookies bearer jwt credential credentials cred creds
		sig signature sas otp totp nsec`)
	isDoubtfulWord = set(`secrets tokens keys session sessionid sid code license licence seed salt pepper login oauth
		authentication private hmac`)
	isIdentifierWord = set(`id ids uuid guid sha hash digest checksum fingerprint thumbprint commit rev revision ref tenant project
		projects org orgs organization subscription workspace workspaces account accounts address arn authority issuer zone
		audience channel channels sheet spreadsheet page document drive base board contract team teams cluster bucket
		folder extension`)
	isSettingWord = set(`mode type kind method provider scheme scope scopes file files path paths dir dirs directory root home cwd
		url uri endpoint host hosts hostname server port domain domains origin origins region location name names email sock socket
		enabled disabled required timeout ttl limit size length count budget interval expiry ms seconds retries prefix format
		level log logging env environment var vars variable profile model version branch tag tags label labels transport protocol
		driver backend engine strategy algorithm source store storage vault flow metadata schema table collection index namespace
		context reason event matcher builtin decision connector include exclude tool tools toolset toolsets feature features
		category categories service services browser device theme locale language lang timezone tz encoding accept agent
		repo repository package from with python platform network image target output stage role realm warehouse dataset
		sslmode policy style editor shell field fields title caps permissions`)
	isProgramWord    = set(`command cmd executable program`)
	isAccountWord    = set(`user users username`)
	isConnectionWord = set(`oracle conn connect connection db database dsn`)
	// isPublicWord tells the keys that open nothing, by the word before "key".
	isPublicWord = set(`project space team issue cache partition sort idempotency public publishable site routing object row hash`)
	isSwitchVerb = set(`no use enable disable skip allow require max min ignore`)
)

// kindOf reads a name as English does: the last word says what the thing is.
func kindOf(name string) kind {
	if name == "command" { // every server has one
		return program
	}
	words := nameWords(name)
	if len(words) == 0 {
		return unnamed
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case last == "key" && isPublicWord(before):
		return identifier
	case isSecret(last) && isSwitchVerb(words[0]):
		return doubtful
	case isSecret(last), before == "seed" && last == "phrase", last == "hash" && (before == "api" || isPasswordWord(before)):
		return secret
	case slices.Contains(words, "webhook") && (last == "webhook" || last == "url" || last == "uri"):
		return webhook
	case last == "id" && (before == "secret" || before == "token" || before == "session"):
		return doubtful
	case isIdentifierWord(last):
		return identifier
	case isProgramWord(last):
		return program
	case isAccountWord(last):
		return account
	case isSettingWord(last):
		return setting
	case slices.ContainsFunc(words, isPasswordWord) && !isSwitchVerb(words[0]): // as in DB_PASSWORD_PROD
		return secret
	case slices.ContainsFunc(words, isSecret), isDoubtfulWord(last):
		return doubtful
	case slices.ContainsFunc(words, isConnectionWord):
		return connection
	}
	return unnamed
}

// isSecret also knows words that are run together, as in AUTHTOKEN.
func isSecret(word string) bool {
	for _, end := range []string{"password", "passwd", "pass", "pwd", "secret", "token", "key"} {
		if strings.HasSuffix(word, end) {
			return !slices.Contains([]string{"bypass", "compass", "hotkey", "monkey", "turkey", "valkey", "pubkey"}, word)
		}
	}
	return isSecretWord(word) || isPasswordWord(word)
}

// nameWords returns a name's words in lower case, up to a "for".
func nameWords(name string) []string {
	var words []string
	for word := range syllables(name) {
		word = strings.ToLower(word)
		if word == "for" {
			break
		}
		if !isDigit(word[0]) {
			words = append(words, word)
		}
	}
	return words
}

// Sensitive reports whether any word of a name has to do with credentials.
func Sensitive(name string) bool {
	return slices.ContainsFunc(nameWords(name), func(word string) bool {
		return isSecret(word) || isDoubtfulWord(word) || word == "header" || word == "headers"
	})
}
