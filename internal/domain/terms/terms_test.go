package terms

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"Please send the e-mails":      "send e mail",
		"getHTMLPage for PDFs":         "get html page gethtmlpag pdf",
		"gpt5 GPT-5 Opus 4.7.":         "gpt 5 gpt5 gpt 5 gpt5 opus 4.7 opus4.7",
		"k8s, S3, C++ and C#":          "k8s s3 c++ c#",
		"Cafés ＡＰＩ":                    "cafe api",
		"trains training":              "train training",
		"用MCP查天气":                      "用 mcp 查天 天气 weather",
		"0x" + strings.Repeat("a", 40): "",
	} {
		var got []string
		for _, token := range new(Reader).Read(text) {
			got = append(got, token.Term)
		}
		require.Equal(t, want, strings.Join(got, " "), text)
	}
}

func TestEveryChineseWordCanBeFound(t *testing.T) {
	for word, english := range vocabulary().english {
		require.LessOrEqual(t, utf8.RuneCountInString(word), maxChineseCharacters, word)
		require.NotEmpty(t, english, word)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a\xff 5 getX 天 4.7 é")
	f.Fuzz(func(t *testing.T, text string) {
		for _, token := range new(Reader).Read(text) {
			require.NotEmpty(t, token.Term)
		}
	})
}
