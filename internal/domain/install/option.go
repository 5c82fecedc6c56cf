package install

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/internal/domain/fact"
)

// Place is where an input goes.
type Place string

// The places, spelled as the API spells them.
const (
	InEnvironment Place = "ENVIRONMENT"
	InHeader      Place = "HEADER"
	InArgument    Place = "ARGUMENT"
	InURL         Place = "URL"
)

// Input is a value that the user gives.
type Input struct {
	Name             string
	Place            Place
	Description      string
	Required, Secret bool
	Placeholder      string // stands for it in the command and the settings; empty if they leave it out
}

// Option is one way to use a server: a remote, or a package.
type Option struct {
	Package   *Package // nil for a remote
	Transport string
	Inputs    []Input
	Notes     []string

	name     string     // as a client lists it
	fullName string     // which no other publisher can have
	argv     []template // empty where nothing is run
	env      []pair
	url      template // empty for stdio
	headers  []pair
	usable   bool // a client can be given settings for it
}

// template is text with blanks for the user to fill in.
type template []part

type part struct {
	text  string
	blank bool // text is then the name of a placeholder
}

type pair struct {
	name  string
	value template
}

func literal(text string) template { return template{{text: text}} }

func (t template) fill(blank func(name string) string) string {
	var filled strings.Builder
	for _, p := range t {
		if p.blank {
			filled.WriteString(blank(p.text))
		} else {
			filled.WriteString(p.text)
		}
	}
	return filled.String()
}

func angled(name string) string { return "<" + name + ">" }

func (t template) String() string { return t.fill(angled) }

func (t template) hasBlank() bool {
	return slices.ContainsFunc(t, func(p part) bool { return p.blank })
}

// URL is the address that a client connects to. It is empty for stdio.
func (o Option) URL() string { return o.url.String() }

func (o *Option) note(format string, args ...any) {
	o.Notes = append(o.Notes, fact.Clip(fmt.Sprintf(format, args...), fact.MaxNameLength))
}

var notInPlaceholders = regexp.MustCompile(`[^A-Z0-9]+`)

// list notes an input. It gives the one already noted, if there is one of that name.
func (o *Option) list(s setting, place Place) *Input {
	name := fact.Clip(cmp.Or(s.Name, s.ValueHint, "value"), fact.MaxLabelLength)
	if i := slices.IndexFunc(o.Inputs, func(in Input) bool { return in.Name == name && in.Place == place }); i >= 0 && s.Name+s.ValueHint != "" {
		return &o.Inputs[i]
	}
	o.Inputs = append(o.Inputs, Input{
		Name: name, Place: place, Description: fact.Clip(s.Description, fact.MaxDescriptionLength), Required: s.IsRequired, Secret: s.secret(),
	})
	return &o.Inputs[len(o.Inputs)-1]
}

// ask leaves a blank for an input.
func (o *Option) ask(s setting, place Place) template {
	in := o.list(s, place)
	if in.Placeholder == "" {
		name := cmp.Or(strings.Trim(notInPlaceholders.ReplaceAllString(strings.ToUpper(in.Name), "_"), "_"), "VALUE")
		if slices.ContainsFunc(o.Inputs, func(other Input) bool { return other.Placeholder == angled(name) }) {
			name = fmt.Sprintf("%s_%d", name, len(o.Inputs))
		}
		in.Placeholder = angled(name)
	}
	return template{{text: strings.Trim(in.Placeholder, "<>"), blank: true}}
}

// variable is the registry's {name}, and what publishers write instead. A client would fill in ${name} from the user's environment.
var variable = regexp.MustCompile(`\$?\{([\w.:-]+)\}|<([\w .-]+)>`)

// expand puts a default or a blank in the place of each variable in a setting's text.
func (o *Option) expand(text string, s setting, place Place) template {
	var t template
	for len(o.Inputs) <= maxInputs {
		found := variable.FindStringSubmatchIndex(text)
		if found == nil {
			break
		}
		name := strings.Trim(text[found[0]:found[1]], "${}<>")
		v := s.Variables[name]
		v.Name = name
		v.Description = cmp.Or(v.Description, s.Description)
		v.IsSecret = v.IsSecret || s.secret()
		v.IsRequired = v.IsRequired || s.IsRequired
		t = append(t, part{text: text[:found[0]]})
		if known := cmp.Or(v.Value, v.Default); known != "" && !v.secret() {
			t = append(t, part{text: known})
		} else {
			t = append(t, o.ask(v, place)...)
		}
		text = text[found[1]:]
	}
	return append(t, part{text: text})
}

// valueOf is nil for a setting that can be left out.
func (o *Option) valueOf(s setting, place Place) template {
	switch {
	case len(o.Inputs) > maxInputs:
		return nil
	case s.Value != "":
		return o.expand(s.Value, s, place)
	case !s.IsRequired:
		o.list(s, place)
		return nil
	case s.Default != "" && !s.secret():
		return o.expand(s.Default, s, place)
	}
	return o.ask(s, place)
}

var settingNames = map[Place]*regexp.Regexp{
	InEnvironment: regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`),
	InHeader:      regexp.MustCompile(`^[A-Za-z0-9_-]+$`),
}

func (o *Option) pairs(settings []setting, place Place) []pair {
	var pairs []pair
	for _, s := range settings[:min(len(settings), maxInputs+1)] {
		if !settingNames[place].MatchString(s.Name) {
			o.note("The setting %q is left out, since that is no valid name.", s.Name)
		} else if value := o.valueOf(s, place); value != nil {
			pairs = append(pairs, pair{s.Name, value})
		}
	}
	return pairs
}

// connect sets the address and headers of a server that is reached over HTTP.
func (o *Option) connect(t transport) {
	address := strings.TrimSpace(t.URL)
	if t.Type != "streamable-http" && t.Type != "sse" || !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		o.usable = false
		o.note("The record gives no HTTP address that a client could use.")
		return
	}
	o.url = o.expand(address, setting{Variables: t.Variables, IsRequired: true}, InURL)
	o.headers = o.pairs(t.Headers, InHeader)
}

func remoteOption(remote transport) Option {
	o := Option{Transport: remote.Type, usable: true}
	o.connect(remote)
	return o
}

var notInFullNames = regexp.MustCompile(`[^\w.-]`)

// finish withdraws a command or settings that would not be what they seem.
func (o *Option) finish(registryName string) {
	o.name, o.fullName = shortName(registryName), notInFullNames.ReplaceAllString(registryName, "_")
	o.Transport = fact.Clip(o.Transport, fact.MaxLabelLength)
	var texts []string
	for _, t := range append(slices.Clip(o.argv), o.url) {
		texts = append(texts, t.String())
	}
	for _, p := range slices.Concat(o.env, o.headers) {
		texts = append(texts, p.name, p.value.String())
	}
	all := strings.Join(texts, " ")
	switch {
	case len(all) > maxOptionBytes || len(o.Inputs) > maxInputs:
		o.Notes = []string{"The record's settings are too many or too long to be written out."}
	case strings.Contains(all, "${") || strings.ContainsFunc(all, func(r rune) bool { return !unicode.IsPrint(r) }):
		o.Notes = []string{"The record's settings hold characters that cannot be seen, or that a client would act on, so they are not written out."}
	default:
		return
	}
	o.argv, o.env, o.url, o.headers, o.usable = nil, nil, nil, nil, false
	o.Inputs = o.Inputs[:min(len(o.Inputs), maxInputs)]
}

// effort orders the options by how much is left to the user.
func (o Option) effort() int {
	switch {
	case !o.usable:
		return 3
	case o.Package != nil && o.url != nil:
		return 2
	case o.Transport == "sse" || o.Package != nil:
		return 1
	}
	return 0
}
