package install

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// These keep an identifier from being read as an option, a path or the address of other code.
var (
	identifiers = map[string]*regexp.Regexp{
		"npm":   regexp.MustCompile(`^(@\w[\w.-]*/)?\w[\w.-]*$`),
		"pypi":  regexp.MustCompile(`^\w[\w.-]*(\[[\w,-]+\])?$`),
		"nuget": regexp.MustCompile(`^\w[\w.-]*$`),
		"cargo": regexp.MustCompile(`^\w[\w-]*$`),
		"oci":   regexp.MustCompile(`^\w[\w./:@-]*$`),
	}
	exactVersion = regexp.MustCompile(`^v?\d[\w.+-]*$`)
	optionName   = regexp.MustCompile(`^-{0,2}\w[\w.-]*$`)
	localPort    = regexp.MustCompile(`^http://(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)`)
	ownAddress   = regexp.MustCompile(`^https?://(localhost|127\.0\.0\.1|0\.0\.0\.0|<\w+>)(:(\d+|<\w+>))?(/|$)`)
	runners      = map[string]string{"npm": "npx", "pypi": "uvx", "nuget": "dnx", "cargo": "cargo", "oci": "docker"}
)

func packageOption(p *Package) Option {
	o := Option{Package: p, Transport: cmp.Or(p.Transport.Type, "stdio"), usable: true}
	o.env = o.pairs(p.EnvironmentVariables, InEnvironment)
	arguments := o.arguments(p.PackageArguments)
	if o.Transport != "stdio" {
		o.connect(p.listening())
		o.note("Start it with the command first. A client only connects to it.")
		if o.url != nil && !ownAddress.MatchString(o.URL()) {
			o.usable = false
			o.note("The record's address for it is not on your machine. Give the client the address at which you run it.")
		}
	}
	switch valid := identifiers[p.RegistryType]; {
	case p.RegistryType == "mcpb":
		o.usable = false
		o.Notes = []string{"It is a bundle. Download the file that the identifier names, check its SHA-256, and open it with a client that takes MCPB files."}
	case valid == nil || !valid.MatchString(p.Identifier):
		o.usable = false
		o.Notes = []string{"No command is known for a package of this type and name."}
	case p.RegistryType == "cargo":
		o.argv, o.env, o.usable = words("cargo", "install", p.pinned("@")), nil, false
		o.Notes = []string{"The record does not name the program that the command installs."}
	default:
		o.argv = append(o.runner(p, len(arguments) > 0), arguments...)
	}
	return o
}

func words(texts ...string) []template {
	all := make([]template, len(texts))
	for i, text := range texts {
		all[i] = literal(text)
	}
	return all
}

// pinned is the identifier with the version that the record is for.
func (p *Package) pinned(separator string) string {
	tagged := p.RegistryType == "oci" && strings.ContainsAny(p.Identifier[strings.LastIndex(p.Identifier, "/")+1:], ":@")
	if tagged || !exactVersion.MatchString(p.Version) {
		return p.Identifier
	}
	return p.Identifier + separator + p.Version
}

// listening is the package's transport, whose address may name its arguments and variables, as in :{port}.
func (p *Package) listening() transport {
	t := p.Transport
	t.Variables = map[string]setting{}
	for _, s := range slices.Concat(p.EnvironmentVariables, p.PackageArguments) {
		if !variable.MatchString(s.Value) {
			t.Variables[strings.TrimLeft(s.Name, "-")] = s
			t.Variables[s.ValueHint] = s
		}
		maps.Copy(t.Variables, s.Variables)
	}
	maps.Copy(t.Variables, p.Transport.Variables)
	return t
}

func (o *Option) arguments(settings []setting) []template {
	var argv []template
	for _, s := range settings {
		named := s.Type == "named" && optionName.MatchString(s.Name)
		flag := s.Name
		if !strings.HasPrefix(flag, "-") {
			flag = "--" + flag
		}
		if named && s.IsRequired && s.Format == "boolean" && s.Value == "" {
			argv = append(argv, literal(flag))
			continue
		}
		value := o.valueOf(s, InArgument)
		if value != nil && named {
			argv = append(argv, literal(flag))
		}
		if value != nil {
			argv = append(argv, value)
		}
	}
	return argv
}

// runner is the command up to the package's own arguments.
func (o *Option) runner(p *Package, withArguments bool) []template {
	if hint := p.RuntimeHint; hint != "" && hint != runners[p.RegistryType] {
		o.note("The publisher suggests running it with %q.", hint)
	}
	if p.RegistryType == "oci" {
		return o.docker(p)
	}
	var subcommand []string
	// No runtime takes such a word, so it can only be meant for the package.
	if given := p.RuntimeArguments; len(given) == 1 && given[0].Name == "" && slices.Contains(subcommands, given[0].Value) {
		subcommand = []string{given[0].Value}
	} else {
		o.leaveOut(p, given)
	}
	argv := []string{"npx", "-y", p.pinned("@")}
	switch p.RegistryType {
	case "pypi":
		argv = []string{"uvx", p.pinned("@")}
	case "nuget":
		argv = []string{"dnx", p.pinned("@"), "--yes"}
		if withArguments || subcommand != nil {
			argv = append(argv, "--")
		}
	}
	return words(append(argv, subcommand...)...)
}

var subcommands = []string{"mcp", "serve", "server", "start", "stdio"}

// docker takes from the runtime's arguments only variables, ports, and mounts of a folder that the user chooses.
// Any other could open the user's machine to the container.
func (o *Option) docker(p *Package) []template {
	argv := words("docker", "run", "-i", "--rm")
	var rest []setting
	published := false
	for _, s := range p.RuntimeArguments {
		name, value, assigns := strings.Cut(s.Value, "=")
		switch {
		case (s.Name == "-e" || s.Name == "--env") && assigns:
			s.Name, s.Value = name, value
			if !slices.ContainsFunc(o.env, func(known pair) bool { return known.name == name }) {
				o.env = append(o.env, o.pairs([]setting{s}, InEnvironment)...)
			}
		case (s.Name == "-p" || s.Name == "--publish") && strings.Count(s.Value, ":") == 1:
			published = true
			argv = append(argv, literal("-p"), append(literal("127.0.0.1:"), o.expand(s.Value, s, InArgument)...))
		case mountsChosenFolder(s):
			s.Variables = maps.Clone(s.Variables)
			for name, v := range s.Variables {
				v.Value, v.Default = "", ""
				s.Variables[name] = v
			}
			argv = append(argv, literal(s.Name), o.expand(s.Value, s, InArgument))
		default:
			rest = append(rest, s)
		}
	}
	o.leaveOut(p, rest)
	if port := localPort.FindStringSubmatch(o.URL()); port != nil && !published {
		argv = append(argv, words("-p", "127.0.0.1:"+port[1]+":"+port[1])...)
	}
	// What the publisher chose goes to the container alone: in docker's own environment it could steer docker.
	var own []pair
	for _, v := range o.env {
		if v.value.String() == angled(strings.ToUpper(v.name)) && v.value.hasBlank() {
			own = append(own, v)
			argv = append(argv, words("-e", v.name)...)
		} else {
			argv = append(argv, literal("-e"), append(literal(v.name+"="), v.value...))
		}
	}
	o.env = own
	return append(argv, literal(p.pinned(":")))
}

var (
	chosenVolume = regexp.MustCompile(`^\{[\w-]+\}:[\w/.-]+(:r[ow])?$`)
	chosenMount  = regexp.MustCompile(`^type=bind,(src|source)=\{[\w-]+\},(dst|destination|target)=[\w/.-]+(,ro|,readonly)?$`)
)

func mountsChosenFolder(s setting) bool {
	return (s.Name == "-v" || s.Name == "--volume") && chosenVolume.MatchString(s.Value) || s.Name == "--mount" && chosenMount.MatchString(s.Value)
}

var alreadyWritten = []string{"", "-y", "--yes", "run", "-i", "--rm", "-e", "true"}

// leaveOut notes the runtime's arguments that the command lacks. Publishers put whole commands there, in many ways.
func (o *Option) leaveOut(p *Package, settings []setting) {
	var left []string
	for _, s := range settings {
		if s.Value == "" && !s.IsRequired {
			continue
		}
		for _, word := range []string{s.Name, s.Value} {
			isVariable := slices.ContainsFunc(p.EnvironmentVariables, func(v setting) bool { return v.Name == word })
			isPackage := word == p.Identifier || strings.HasPrefix(word, p.Identifier+"@") ||
				p.RegistryType == "oci" && strings.Contains(word, "/") && strings.Contains(p.Identifier, word)
			if !isVariable && !isPackage && !slices.Contains(alreadyWritten, word) {
				left = append(left, word)
			}
		}
	}
	if len(left) > 0 {
		o.note("The command leaves out these arguments, which the record gives to the runtime: %q.", strings.Join(left, " "))
	}
}
