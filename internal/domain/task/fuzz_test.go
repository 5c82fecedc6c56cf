package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/task"
)

func FuzzPattern(f *testing.F) {
	f.Add("invoice|receipt + extract", "blank form")
	f.Add("+|", "")
	f.Fuzz(func(t *testing.T, pattern, unless string) {
		if _, err := task.NewRules([]task.Rule{{ID: "mine", Category: "other", Match: []string{pattern}, Unless: []string{unless}}}); err != nil {
			require.ErrorContains(t, err, `task "mine"`)
		}
	})
}
