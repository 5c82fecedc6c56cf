package links

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/domain/fact"
)

// Type is a sort of link that an operator can declare. It is the link's prefix.
type Type string

// The types.
const (
	Phrase        Type = "phrase"
	Crate         Type = "crates"
	Docker        Type = "docker"
	Discord       Type = "discord"
	Wikipedia     Type = "wikipedia"
	StackOverflow Type = "stackoverflow"
	Mastodon      Type = "mastodon"
	ProductHunt   Type = "producthunt"
	NPM           Type = "npm"
	PyPIProject   Type = "pypi"
	HuggingFace   Type = "hf"
)

// Types lists them all.
var Types = []Type{Phrase, Crate, Docker, Discord, Wikipedia, StackOverflow, Mastodon, ProductHunt, NPM, PyPIProject, HuggingFace}

// Most is how many links of the type an entity may have.
func (t Type) Most() int {
	if t == Crate || t == Docker || t == NPM || t == PyPIProject {
		return 3
	}
	return 1
}

// form is how a link is written: by its name, or as the address of its page, in whose path the name is the first group.
type form struct {
	example    string
	name, page *regexp.Regexp
}

func newForm(example, name, page string) form {
	return form{example, regexp.MustCompile(`^(?:` + name + `)$`), regexp.MustCompile(`^` + page + `/?$`)}
}

var forms = map[Type]form{
	Phrase:        newForm(`3 to 100 characters as people write them, without quotes or brackets, such as Claude Code`, `[\pL\d][^"\\():]{2,99}`, `()`),
	Crate:         newForm("a crate's name or page", `[a-z][\w-]{0,63}`, `/crates/([^/]+)(?:/.*)?`),
	Docker:        newForm("namespace/name on Docker Hub, or its page", `[a-z0-9][a-z0-9_-]*/[a-z0-9][\w.-]*`, `/(?:r|_|repository/docker)/([^/]+(?:/[^/]+)?)(?:/tags|/general)?`),
	Discord:       newForm("an invite's code or address", `[\w-]{2,32}`, `/(?:invite/)?([^/]+)`),
	Wikipedia:     newForm("an English article's title, or any article's address", `[a-z-]{2,12}/[^#<>\[\]|{}]+`, `/wiki/(.+)`),
	StackOverflow: newForm("a tag or its page", `[a-z0-9.][a-z0-9+#.-]{0,34}`, `/(?:questions/tagged|tags)/([^/]+)(?:/info)?`),
	Mastodon:      newForm("a hashtag", `[\pL\d_]{2,100}`, `/tags/([^/]+)`),
	ProductHunt:   newForm("a launch's slug, or the address that has it after /posts/", `[a-z0-9][a-z0-9-]*`, `/(?:posts|products/[^/]+/launches)/([^/]+)`),
	NPM:           newForm("a package's name or page", `(?:@[\w.-]+/)?[a-z0-9][\w.-]*`, `/package/((?:@[^/]+/)?[^/]+)`),
	PyPIProject:   newForm("a project's name or page", `[a-z0-9][a-z0-9-]*`, `/project/([^/]+)(?:/.*)?`),
	HuggingFace:   newForm("a model's owner/name or page", `[a-z0-9][\w.-]*/[a-z0-9][\w.-]*`, `/([^/]+/[^/]+)`),
}

var (
	// pageAddress has a scheme, or is one of the addresses that people write without it.
	pageAddress   = regexp.MustCompile(`(?i)^(?:https?://|discord\.gg/|discord(?:app)?\.com/|[a-z.-]+\.wikipedia\.org/)`)
	wikipediaHost = regexp.MustCompile(`^([a-z-]+)(?:\.m)?\.wikipedia\.org$`)
)

// Declared reads a link as an operator wrote it.
func Declared(t Type, text string) (fact.ID, error) {
	name, language := text, "en"
	if pageAddress.MatchString(text) {
		name, language = nameInPage(t, text)
	}
	switch t {
	case Phrase:
		name = strings.Join(strings.Fields(name), " ")
	case Discord: // its codes keep their case
	case Wikipedia:
		if first, size := utf8.DecodeRuneInString(name); size > 0 {
			name = language + "/" + string(unicode.ToUpper(first)) + strings.ReplaceAll(name[size:], " ", "_")
		}
	case Docker:
		name, _, _ = strings.Cut(strings.ToLower(name), ":")
		if name != "" && !strings.Contains(name, "/") {
			name = "library/" + name
		}
	case PyPIProject:
		name = nameSeparators.ReplaceAllString(strings.ToLower(name), "-")
	default:
		name = strings.TrimPrefix(strings.ToLower(name), "#")
	}
	if !forms[t].name.MatchString(name) {
		return "", fmt.Errorf("%.80q is no %s link: give %s", text, t, forms[t].example)
	}
	return fact.ID(string(t) + ":" + name), nil
}

// nameInPage gives "" for an address of another form. The language is that of a Wikipedia.
func nameInPage(t Type, text string) (name, language string) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return "", ""
	}
	if found := wikipediaHost.FindStringSubmatch(strings.ToLower(address.Hostname())); found != nil {
		language = found[1]
	}
	if found := forms[t].page.FindStringSubmatch(address.Path); found != nil {
		name = found[1]
	}
	return name, language
}
