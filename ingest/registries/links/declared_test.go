package links

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestADeclaredLinkIsANameOrAPage(t *testing.T) {
	for _, c := range []struct {
		of   Type
		text string
		want fact.ID
	}{
		{Phrase, "Claude  Code", "phrase:Claude Code"},
		{Phrase, `a" OR "b`, ""},
		{Phrase, "https://example.com/", ""},
		{Crate, "https://rust.example/crates/Serde_json/1.0.0", "crates:serde_json"},
		{Docker, "redis:7", "docker:library/redis"},
		{Docker, "https://hub.example/r/acme/coder/tags", "docker:acme/coder"},
		{Docker, "https://hub.example/_/redis", "docker:library/redis"},
		{Docker, "images.example/acme/coder", ""},
		{Discord, "discord.gg/AbC", "discord:AbC"},
		{Discord, "https://discord.com/invite/AbC?event=1", "discord:AbC"},
		{Discord, "https://discord.com/channels/1/2", ""},
		{Wikipedia, "llama (language model)", "wikipedia:en/Llama_(language_model)"},
		{Wikipedia, "https://de.m.wikipedia.org/wiki/K%C3%BCnstliche_Intelligenz#Ziel", "wikipedia:de/Künstliche_Intelligenz"},
		{Wikipedia, "https://wiki.example/wiki/Llama", ""},
		{StackOverflow, "https://stackoverflow.com/questions/tagged/c%23", "stackoverflow:c#"},
		{StackOverflow, "a;b", ""},
		{Mastodon, "#Ollama", "mastodon:ollama"},
		{ProductHunt, "https://www.producthunt.com/posts/coder-2", "producthunt:coder-2"},
		{NPM, "@Acme/coder", "npm:@acme/coder"},
		{PyPIProject, "Acme_Coder", "pypi:acme-coder"},
		{HuggingFace, "https://huggingface.co/Acme/Owl-1", "hf:acme/owl-1"},
	} {
		link, err := Declared(c.of, c.text)
		require.Equal(t, c.want, link, c.text)
		require.Equal(t, c.want == "", err != nil, c.text)
	}
}
