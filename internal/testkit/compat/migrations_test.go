package compat

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

// An installation never runs a migration again, so an edit would reach only new ones.
func TestReleasedMigrationsAreNotEdited(t *testing.T) {
	var present []string
	for _, path := range filesLike(t, "migrations/*.sql") {
		present = append(present, fmt.Sprintf("%s %x", filepath.Base(path), sha256.Sum256([]byte(read(t, path)))))
	}
	promised := Kept(t, "migrations.txt", present)
	for _, migration := range present {
		if migration < slices.Max(promised) && !slices.Contains(promised, migration) {
			t.Errorf("a change needs a new migration, numbered after the released ones: %s", migration)
		}
	}
}
