package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestAVariableCannotDiscardDataOrRedirectAToken(t *testing.T) {
	t.Parallel()
	for variable, args := range map[string][]string{
		"ASSAY_URL=http://127.0.0.1:1": {"sync", "github"},
		"ASSAY_REPLACE=true":           {"restore", "a.tar"},
		"ASSAY_RETRACT=mistyped":       {"import", "signals", "a.csv"},
		"ASSAY_CORRECT=mistyped":       {"import", "signals", "a.csv"},
		"ASSAY_APPROVE=true":           {"fixture", "run", "a.yaml"},
	} {
		p := newProgram(t)
		p.env = append(p.env, variable)
		name, _, _ := strings.Cut(variable, "=")
		require.Contains(t, p.fail(args...), name+" is set, but")
		p.requireUntouched()
	}
}

func TestACommandRefusesAnotherRedisThanTheServers(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	s, other := p.serve("serve"), testenv.RedisURL(t)
	waitFor(t, "the refusal", func() bool {
		_, complaint, _ := p.try("keys", "list", "--redis", other)
		return strings.Contains(complaint, "with another Redis")
	})
	p.run("keys", "list")
	s.stop(t)
	p.run("keys", "list", "--redis", other)
}
