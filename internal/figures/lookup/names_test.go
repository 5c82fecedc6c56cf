package lookup

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

func TestModelsPackagesAndNearMisses(t *testing.T) {
	named := func(id fact.ID, name string, packages ...fact.ID) *entity.Entity {
		e := &entity.Entity{ID: id, Kind: id.Kind(), Name: name}
		if !e.Kind.Scored() {
			e.Service = &entity.ServiceTraits{Packages: packages}
		}
		return e
	}
	snap := snapshot.New(time.Time{}, 1, []*entity.Entity{
		named("model:openai/gpt-5.5", "OpenAI: GPT-5.5"), named("model:openai/gpt-5.5-pro", "OpenAI: GPT-5.5 Pro"),
		named("model:anthropic/claude-opus-4-7", "model:anthropic/claude-opus-4-7"), named("model:anthropic/claude-opus-4-8-high", ""),
		named("mcp:com.tidebase/mcp", "com.tidebase/mcp", "npm:@tidebase/server", "pypi:tide-base", "npm:harbour"), named("npm:harbour", "Harbour"),
	})
	ids := func(entities []*row.Row) (texts []string) {
		for _, e := range entities {
			texts = append(texts, string(e.ID))
		}
		return texts
	}
	for input, want := range map[string]string{
		"gpt-5.5": "model:openai/gpt-5.5", "GPT5.5": "model:openai/gpt-5.5", "openai gpt 5.5": "model:openai/gpt-5.5",
		"claude opus 4.7":  "model:anthropic/claude-opus-4-7",
		"@tidebase/server": "mcp:com.tidebase/mcp", "npm:@tidebase/server": "mcp:com.tidebase/mcp", "Tide_Base": "mcp:com.tidebase/mcp",
		"harbour": "npm:harbour",
		"gpt-55":  "", "tidebase-server": "", "npm:tide-base": "", "claude opus 4.8": "", "": "",
	} {
		require.Equal(t, want, strings.Join(ids(Resolve(snap, []string{input})[0]), " "), input)
	}
	for input, want := range map[string]string{
		"claude opus 4.8": "model:anthropic/claude-opus-4-8-high model:anthropic/claude-opus-4-7",
		"gpt":             "model:openai/gpt-5.5 model:openai/gpt-5.5-pro",
		"tidebse":         "mcp:com.tidebase/mcp", "npm:harbor": "mcp:com.tidebase/mcp npm:harbour",
		"walrus": "", "https://harbour/": "", "-": "",
	} {
		near, _ := NearMisses(snap, []string{input})
		require.Equal(t, want, strings.Join(ids(near[input]), " "), input)
	}
}
