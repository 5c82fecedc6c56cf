package links

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestAPackagesRepository(t *testing.T) {
	const kit, other, itself = "https://github.com/acme/kit", "https://github.com/big/other", "pypi:kit"
	for _, c := range []struct {
		links map[string]string
		want  fact.ID
	}{
		{map[string]string{"Code of Conduct": other, "Source": kit}, "github:acme/kit"},
		{map[string]string{"Homepage": other, "GitHub: repo": kit + "/tree/main/python"}, "github:acme/kit"},
		{map[string]string{"Based on": other, "Home-page": kit, "Bug Tracker": other + "/issues"}, "github:acme/kit"},
		{map[string]string{"Homepage": "https://kit.example", "Bug Tracker": kit + "/issues"}, "github:acme/kit"},
		{map[string]string{"repository": "github:acme/kit"}, "github:acme/kit"},
		{map[string]string{"Code of Conduct": other, "Funding": other, "Documentation": other}, itself},
		{map[string]string{"source_code": "https://code.example/acme/kit", "Homepage": other}, itself},
		{map[string]string{"Homepage": "https://github.com/acme/.github"}, itself},
		{map[string]string{"Source": "https://github.com/yourusername/kit", "Issues": "https://github.com/pypa/sampleproject/issues"}, itself},
	} {
		require.Equal(t, c.want, PackageRepository(itself, c.links), c.links)
	}
}
