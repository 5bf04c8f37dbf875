package mask

import (
	"slices"
	"strings"
)

// kind is what a name says of its value. The kinds run from the most trusted to the least.
type kind uint8

const (
	identifier  kind = iota // TENANT_ID: words are harmless, and generated text is taken for an id
	setting                 // LOG_LEVEL: words are harmless
	program                 // command: so is its first word
	account                 // --user: so is a name, but a password may follow a colon
	unnamed                 // the name says nothing
	ownPair                 // --secret-command NAME=WORD: nor does the name in the value
	connection              // DATABASE: a password may follow a slash
	webhook                 // SLACK_WEBHOOK_URL: the address is the credential
	doubtful                // SESSION: a credential if it looks a little like one
	maybeSecret             // REDIS_KEY, --auth: a credential unless it is a few plain words
	secret                  // API_KEY: a credential unless it names a key's file or a mode
	password                // DB_PASSWORD: a credential whatever it looks like

	// These come only from the words around it, in a command line.
	portOrPassword // after -p, where a user is named too
	attached       // -pPASSWORD
)

func (k kind) trustsWords() bool { return k < unnamed }
func (k kind) isSecret() bool    { return maybeSecret <= k && k <= password }

var (
	isPasswordWord = set(`passwords pw passphrase passcode mnemonic pin psk`)
	isSecretWord   = set(`pat credential credentials cred creds nsec`)
	// isTopicWord tells the words that name a credential only at the end of a name: AUTH_TENANT is none.
	isTopicWord    = set(`auth authorization cookie cookies bearer jwt sig signature sas otp totp`)
	isDoubtfulWord = set(`secrets tokens keys session sessionid sid code license licence seed salt pepper
		login oauth authentication private hmac`)

	// The word before "key" tells a key that opens something from one that is public, or only a label.
	isSecretKey = set(`api access private secret master encryption signing license licence admin auth app
		account`)
	isPublicKey = set(`public publishable site idempotency`)
	isLabelKey  = set(`project space team issue cache partition sort routing object row hash`)

	// isDescription tells the only words that take back a secret word before them, as in TOKEN_FILE.
	isDescription = set(`file files path paths dir dirs directory url uri endpoint host port sock socket env
		var variable mode type kind method provider scheme scope scopes name names prefix format encoding algorithm
		strategy policy enabled disabled required timeout ttl limit size length count budget interval expiry ms
		seconds vault field fields location stdin hasher id ids arn address audience issuer fingerprint command cmd`)
	// isVagueDescription tells those that may as well say whose secret it is.
	isVagueDescription = set(`source store storage cache manager region project rotation`)
	isSettingWord      = set(`root home cwd hosts hostname server domain domains origin origins region source
		store storage email retries level log logging environment vars profile model version branch tag tags label
		labels transport protocol driver backend engine flow metadata schema table collection index namespace
		context reason event matcher builtin decision connector include exclude tool tools toolset toolsets feature
		features category categories service services browser device theme locale language lang timezone tz accept
		agent repo repository package from with python platform network image target output stage role realm
		warehouse dataset sslmode style editor shell title caps permissions`)
	isIdentifierWord = set(`id ids uuid guid sha hash digest checksum fingerprint thumbprint commit rev revision
		ref tenant project projects org orgs organization subscription workspace workspaces accounts address arn
		authority issuer zone audience channel channels sheet spreadsheet page document drive base board contract
		team teams cluster bucket folder extension`)
	isProgramWord    = set(`command cmd executable program`)
	isAccountWord    = set(`user users username login account`)
	isConnectionWord = set(`oracle conn connect connection db database dsn`)
	isSwitchVerb     = set(`no use enable disable skip allow require max min ignore`)
)

// kindOf reads a name as English does: the last word says what the thing is.
// Only a secret word counts wherever it stands, as in DB_PASSWORD_STAGE.
func kindOf(name string) kind {
	switch name {
	case "command": // every server has one
		return program
	case "PWD", "OLDPWD": // the shell's folder, or the password in a connection string
		return secret
	}
	words := nameWords(name)
	if len(words) == 0 {
		return unnamed
	}
	last, before := words[len(words)-1], wordBefore(words, len(words)-1)
	switch k := secretKind(words); {
	case k.isSecret() && !isSwitchVerb(words[0]):
		return k
	case k.isSecret() && strings.HasPrefix(name, "-"): // --no-auth takes no value
		return doubtful
	case k.isSecret():
		return maybeSecret
	case last == "key" && isPublicKey(before):
		return identifier
	case last == "key" && isLabelKey(before):
		return unnamed
	case slices.Contains(words, "webhook") && (last == "webhook" || last == "url" || last == "uri"):
		return webhook
	case last == "id" && (before == "secret" || before == "token" || before == "session"):
		return doubtful
	case last == "account" && before == "service", last == "team" && words[0] == "x":
		return unnamed // some services take their key under such a name
	case isIdentifierWord(last):
		return identifier
	case isProgramWord(last):
		return program
	case isAccountWord(last):
		return account
	case isSettingWord(last), isDescription(last):
		return setting
	case slices.ContainsFunc(words, isCredentialWord), isDoubtfulWord(last):
		return doubtful
	case slices.ContainsFunc(words, isConnectionWord):
		return connection
	}
	return unnamed
}

// secretKind returns the strictest kind among the words that no later word takes back.
func secretKind(words []string) kind {
	strictest := unnamed
	for i, word := range slices.Backward(words) {
		if isDescription(word) || word == "header" {
			break
		}
		before, isLast := wordBefore(words, i), i == len(words)-1
		k := wordKind(word)
		switch {
		case word == "phrase" && before == "seed", word == "auth" && before == "redis":
			k = password
		case word == "key" && (isPublicKey(before) || isLabelKey(before)), isTopicWord(word) && !isLast:
			k = unnamed
		case k == secret && isVagueDescription(words[len(words)-1]):
			k = maybeSecret
		case word == "hash" && before == "api", word == "key" && (isSecretKey(before) || len(words) == 1):
			k = secret
		case k == secret && i == 0 && !isLast: // TOKEN_SYMBOL may be about a token
			k = maybeSecret
		}
		strictest = max(strictest, k)
	}
	return strictest
}

// wordKind also knows words that are run together, as in AUTHTOKEN.
func wordKind(word string) kind {
	ends := func(end string) bool { return strings.HasSuffix(word, end) }
	switch {
	case slices.Contains([]string{"bypass", "compass", "hotkey", "monkey", "turkey", "valkey", "pubkey"}, word):
		return unnamed
	case ends("password"), ends("passwd"), ends("pass"), ends("pwd"), isPasswordWord(word):
		return password
	case word == "key", word == "auth":
		return maybeSecret
	case ends("secret"), ends("token"), ends("key"), isSecretWord(word), isTopicWord(word):
		return secret
	}
	return unnamed
}

func isCredentialWord(word string) bool { return wordKind(word).isSecret() }

func wordBefore(words []string, i int) string {
	if i == 0 {
		return ""
	}
	return words[i-1]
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
		return isCredentialWord(word) || isDoubtfulWord(word) || strings.HasPrefix(word, "header")
	})
}
