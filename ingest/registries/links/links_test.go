package links

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestRepositoriesInAText(t *testing.T) {
	require.Equal(t, []fact.ID{"github:acme/one", "github:acme/two.js", "github:acme/three"}, Repositories(
		`git+https://github.com/Acme/One.git, (www.github.com/acme/two.js). git@github.com:acme/three github.com/acme/one/tree/main
		https://github.com/sponsors/acme https://gist.github.com/acme/1f2e notgithub.com/a/b github.com/acme/.. github.com/acme`))
}
