// Package constants is the baseline for lists: gqlgen on its defaults, giving one reply that it holds in memory.
package constants

import (
	"context"
	"os"
	"path/filepath"

	"assay/bench/internal/program"
)

// Serve builds the server into dir and starts it. It answers the query of requests.TopLists with the values of reply.
func Serve(ctx context.Context, dir string, reply []byte) (*program.Server, error) {
	binary, err := program.Build(ctx, dir, "assay/bench/internal/constants/server")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "reply.json")
	if err := os.WriteFile(file, reply, 0o600); err != nil {
		return nil, err
	}
	return program.Program{Binary: binary}.Serve(ctx, "--reply", file)
}
