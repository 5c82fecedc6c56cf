package version

import (
	"encoding/json"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatGoDidNotRecordIsNull(t *testing.T) {
	const platform = "build\tGOOS=linux\nbuild\tGOARCH=arm64\n"
	for record, want := range map[string]string{
		"mod\tassay\t(devel)\t\n": `{"version":"devel","commit":null,"committedAt":null,"modified":null,"go":"","platform":"linux/arm64"}`,
		"mod\tassay\tv1.2.0+dirty\t\nbuild\tvcs.revision=abc\nbuild\tvcs.time=2026-03-01T10:00:00Z\nbuild\tvcs.modified=true\n": `{"version":"v1.2.0+dirty",
			"commit":"abc","committedAt":"2026-03-01T10:00:00Z","modified":true,"go":"","platform":"linux/arm64"}`,
	} {
		info, err := debug.ParseBuildInfo(record + platform)
		require.NoError(t, err)
		got, err := json.Marshal(Of(info))
		require.NoError(t, err)
		require.JSONEq(t, want, string(got))
	}
}
