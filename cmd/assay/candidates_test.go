package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestModelsAreImportedAndMatchedFromTheCommandLine(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.run("import", "aider", p.file("board.yml", `[{model: Owl 1 (high), pass_rate_2: 60}, {model: "Big\e[2J", pass_rate_2: 70}, {model: owl-2-beta, pass_rate_2: 9}]`))
	p.run("import", "openrouter", p.file("models.json", `{"data": [{"id": "acme/owl-1"}, {"id": "acme/owl-2"}]}`))
	require.Equal(t, "NAME        RESULTS  BOARDS  PROPOSED\nBig [2J     1        aider   -\nowl-2-beta  1        aider   acme/owl-2\n", p.run("unmatched"))

	p.run("import", "model-aliases", p.file("aliases.yaml", "big 2j: acme/owl-2\n"))
	p.run("import", "model-aliases", p.file("aliases.yaml", strings.ReplaceAll(p.run("unmatched", "--aliases"), `#"`, `"`)))
	require.Equal(t, "NAME  RESULTS  BOARDS  PROPOSED\n", p.run("unmatched"))
	require.Equal(t, "model:acme/owl-1  ADMITTED: OpenRouter lists it\n\n", p.run("candidates", "--verdict", "Admitted", "--limit", "1"))
	require.Contains(t, p.fail("review", "Admit", "github:acme/none"), "no candidate has this id")
	require.Contains(t, p.fail("import", "epoch", p.file("export.zip", "not a zip")), "give its zip, or the folder")
}
