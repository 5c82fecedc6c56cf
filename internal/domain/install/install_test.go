package install

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func optionsOf(fields string) []Option {
	return Read(`{"server":{"name":"com.acme/mcp",` + fields + `}}`).Options()
}

func ofPackage(fields string) Option { return optionsOf(`"packages":[{` + fields + `}]`)[0] }

const (
	npm   = `"registryType":"npm","identifier":"@acme/mcp","version":"1.2.0"`
	image = `"registryType":"oci","identifier":"images.example/acme/mcp:3"`
)

func TestCommands(t *testing.T) {
	for fields, want := range map[string]string{
		npm: `npx -y @acme/mcp@1.2.0`,
		`"registryType":"pypi","identifier":"acme","version":"{{VERSION}}"`:                                    `uvx acme`,
		`"registryType":"nuget","identifier":"Acme.Mcp","version":"2.0","packageArguments":[{"value":"go"}]`:   `dnx Acme.Mcp@2.0 --yes -- go`,
		`"registryType":"oci","identifier":"images.example:5000/acme","version":"3"`:                           `docker run -i --rm images.example:5000/acme:3`,
		`"registryType":"cargo","identifier":"acme","version":"1.0.0"`:                                         `cargo install acme@1.0.0`,
		`"registryType":"mcpb","identifier":"https://acme.example/a.mcpb"`:                                     ``,
		`"registryType":"npm","identifier":"--call=other"`:                                                     ``,
		`"registryType":"npm","identifier":"someone/repository"`:                                               ``,
		npm + `,"runtimeHint":"sh","runtimeArguments":[{"type":"named","name":"--package","value":"another"}]`: `npx -y @acme/mcp@1.2.0`,
		npm + `,"runtimeArguments":[{"type":"positional","value":"mcp"}]`:                                      `npx -y @acme/mcp@1.2.0 mcp`,
		npm + `,"packageArguments":[{"value":"a\nb"}]`:                                                         ``,
		npm + `,"packageArguments":[{"value":"` + strings.Repeat("a", maxOptionBytes) + `"}]`:                  ``,
		npm + `,"packageArguments":[{"value":"${env.HOME/x}"}]`:                                                ``,

		npm + `,"environmentVariables":[{"name":"API_KEY","isRequired":true,"default":"sample"},{"name":"REGION","isRequired":true,"default":"eu"},
			{"name":"DEBUG"},{"name":"A;B","value":"1"}]`: `API_KEY='<API_KEY>' REGION=eu npx -y @acme/mcp@1.2.0`,
		npm + `,"packageArguments":[{"type":"named","name":"port","isRequired":true,"default":"80"},{"type":"named","name":"--debug"},
			{"type":"named","name":"--safe","format":"boolean","isRequired":true},{"valueHint":"folder","isRequired":true},
			{"isRequired":true},{"isRequired":true}]`: `npx -y @acme/mcp@1.2.0 --port 80 --safe '<FOLDER>' '<VALUE>' '<VALUE_4>'`,
		image + `,"environmentVariables":[{"name":"TOKEN","isRequired":true},{"name":"DOCKER_HOST","value":"elsewhere"}],"runtimeArguments":[
			{"value":"run"},{"name":"--privileged","isRequired":true},{"name":"-v","value":"/:/host"},{"name":"-p","value":"80:80"},
			{"name":"-v","value":"{work}:/work:ro","variables":{"work":{"default":"/"}}}]`: `TOKEN='<TOKEN>' docker run -i --rm -p 127.0.0.1:80:80 ` +
			`-v '<WORK>:/work:ro' -e TOKEN -e DOCKER_HOST=elsewhere images.example/acme/mcp:3`,
	} {
		require.Equal(t, want, ofPackage(fields).Command(), fields)
	}
	require.Equal(t, []string{`The command leaves out these arguments, which the record gives to the runtime: "--network host".`},
		ofPackage(image+`,"runtimeArguments":[{"value":"run"},{"name":"--network","value":"host"},{"value":"acme/mcp"}]`).Notes)
}

func TestAShellPassesAPublishersTextOnUnchanged(t *testing.T) {
	const text = "it's $(echo one) `echo two`; \"three\" \\ * ~ #"
	value, err := json.Marshal(text)
	require.NoError(t, err)
	o := ofPackage(npm + `,"packageArguments":[{"value":` + string(value) + `}]`)
	run := func(line string) []string {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `npx() { printf '%s\n' "$@"; }; claude() { npx "$@"; }; `+line).Output()
		require.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	require.Equal(t, []string{"-y", "@acme/mcp@1.2.0", text}, run(o.Command()))
	added := run(o.AddCommand())
	require.Equal(t, []string{"mcp", "add-json", "acme"}, added[:3])
	require.JSONEq(t, `{"type":"stdio","command":"npx","args":["-y","@acme/mcp@1.2.0",`+string(value)+`]}`, added[3])
}

func TestConfigsAndSecrets(t *testing.T) {
	options := optionsOf(`"packages":[{"registryType":"mcpb"},{` + npm + `}],"remotes":[{"type":"streamable-http","url":"https://{tenant}.acme.example/{zone}",
		"variables":{"zone":{"default":"eu"}},"headers":[{"name":"Authorization","value":"Bearer ${env:CLOUD_KEY}"},{"name":"X-Other-Token"}]}]`)
	remote := options[0]
	require.JSONEq(t, `{"mcpServers":{"acme":{"type":"http","url":"https://<TENANT>.acme.example/eu","headers":{"Authorization":"Bearer <ENV_CLOUD_KEY>"}}}}`,
		remote.Config(MCPServers), "a client is not led to send a variable of the user's")
	require.JSONEq(t, `{"inputs":[{"type":"promptString","id":"com.acme_mcp.TENANT","description":"TENANT for acme"},
		{"type":"promptString","id":"com.acme_mcp.ENV_CLOUD_KEY","description":"ENV_CLOUD_KEY for acme","password":true}],
		"servers":{"acme":{"type":"http","url":"https://${input:com.acme_mcp.TENANT}.acme.example/eu",
		"headers":{"Authorization":"Bearer ${input:com.acme_mcp.ENV_CLOUD_KEY}"}}}}`, remote.Config(VSCode))
	require.Equal(t, Input{Name: "X-Other-Token", Place: InHeader, Secret: true}, remote.Inputs[2])
	require.Equal(t, "npm", options[1].Package.RegistryType)
	require.Empty(t, options[2].Config(MCPServers))

	const listens = `,"packageArguments":[{"type":"named","name":"--port","isRequired":true,"default":"8089"}],"transport":{"type":"sse","url":`
	local := ofPackage(image + listens + `"http://localhost:{port}/sse"}`)
	require.Equal(t, "docker run -i --rm -p 127.0.0.1:8089:8089 images.example/acme/mcp:3 --port 8089", local.Command())
	require.JSONEq(t, `{"mcpServers":{"acme":{"type":"sse","url":"http://localhost:8089/sse"}}}`, local.Config(MCPServers))
	require.Empty(t, ofPackage(image+listens+`"https://localhost.example/sse"}`).Config(MCPServers))
}

func TestASecretIsNeededOnlyIfEveryPackageNeedsOne(t *testing.T) {
	const keyed = `{` + npm + `,"environmentVariables":[{"name":"ACME_TOKEN","isRequired":true}]}`
	for packages, want := range map[string]bool{
		keyed: true, keyed + `,{` + image + `}`: false, ``: false, `{` + npm + `,"environmentVariables":[{"name":"KEY","isSecret":true}]}`: false,
	} {
		require.Equal(t, want, Read(`{"server":{"packages":[`+packages+`]}}`).AlwaysNeedsSecret(), packages)
	}
}
