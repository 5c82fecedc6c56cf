package install

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

// Client is a form of settings file.
type Client string

// The clients, spelled as the API spells them.
const (
	MCPServers Client = "MCP_SERVERS" // the `mcpServers` that most clients read
	VSCode     Client = "VS_CODE"
)

var plainWord = regexp.MustCompile(`^[\w@./:,+-][\w@./:,+=-]*$`)

// quoted makes text one word of a POSIX shell.
func quoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Command fetches and runs a package in a POSIX shell. It is empty for a remote, and where none is known.
func (o Option) Command() string {
	if len(o.argv) == 0 {
		return ""
	}
	var line []string
	for _, v := range o.env {
		line = append(line, v.name+"="+quoted(v.value.String()))
	}
	for _, word := range o.argv {
		line = append(line, quoted(word.String()))
	}
	return strings.Join(line, " ")
}

// AddCommand adds the server to Claude Code. It is empty where Config is.
func (o Option) AddCommand() string {
	if !o.usable {
		return ""
	}
	return "claude mcp add-json " + o.name + " " + quoted(encode(o.entry(angled), ""))
}

type entry struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (o Option) entry(blank func(string) string) entry {
	filled := func(pairs []pair) map[string]string {
		values := map[string]string{}
		for _, p := range pairs {
			values[p.name] = p.value.fill(blank)
		}
		return values
	}
	if o.url != nil {
		return entry{Type: strings.TrimPrefix(o.Transport, "streamable-"), URL: o.url.fill(blank), Headers: filled(o.headers)}
	}
	e := entry{Type: "stdio", Command: o.argv[0].String(), Env: filled(o.env)}
	for _, word := range o.argv[1:] {
		e.Args = append(e.Args, word.fill(blank))
	}
	return e
}

// prompt has VS Code ask for a value and keep it out of the file.
type prompt struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password,omitempty"`
}

// Config is a client's settings file with this server alone. It is empty where no client could use the option.
func (o Option) Config(client Client) string {
	if !o.usable {
		return ""
	}
	if client != VSCode {
		return encode(map[string]map[string]entry{"mcpServers": {o.name: o.entry(angled)}}, "  ")
	}
	// VS Code remembers a value by its id, so the id has the server's name: another server must not get it unasked.
	idOf := func(name string) string { return o.fullName + "." + name }
	asked := map[string]bool{}
	server := o.entry(func(name string) string {
		asked[angled(name)] = true
		return "${input:" + idOf(name) + "}"
	})
	var prompts []prompt
	for _, in := range o.Inputs {
		if name := strings.Trim(in.Placeholder, "<>"); asked[in.Placeholder] {
			prompts = append(prompts, prompt{Type: "promptString", ID: idOf(name), Description: name + " for " + o.name, Password: in.Secret})
		}
	}
	return encode(struct {
		Inputs  []prompt         `json:"inputs,omitempty"`
		Servers map[string]entry `json:"servers"`
	}{prompts, map[string]entry{o.name: server}}, "  ")
}

func encode[T any](value T, indent string) string {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // it holds only text
	return strings.TrimSpace(buffer.String())
}
