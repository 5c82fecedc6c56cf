package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePageIsCurrent(t *testing.T) {
	written, err := os.ReadFile("../../docs/method/tables.md")
	require.NoError(t, err)
	require.Equal(t, render(), string(written), "run go generate ./...")
}
