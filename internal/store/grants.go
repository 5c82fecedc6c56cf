package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"assay/migrations"
)

// analystLimits are those of the embedded engine's analyst. readonly = 2 lets BI tools change settings within them.
const analystLimits = `readonly = 2 CONST, allow_ddl = 0 CONST, max_execution_time = 60 MIN 0.001 MAX 60,
  max_memory_usage = 4000000000 MIN 1 MAX 4000000000, max_memory_usage_for_user = 4000000000 CONST,
  max_concurrent_queries_for_user = 8 CONST, timeout_overflow_mode = 'throw' CONST`

func identifier(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

// AnalystGrants are the statements that make a read-only login on an outside server. They hold only the password's hash.
func (s *Store) AnalystGrants(user, password string) []string {
	user, database := identifier(user), identifier(s.database)
	statements := []string{
		fmt.Sprintf("CREATE USER OR REPLACE %s IDENTIFIED WITH sha256_hash BY '%x' DEFAULT DATABASE %s SETTINGS\n  %s",
			user, sha256.Sum256([]byte(password)), database, analystLimits),
	}
	for _, view := range migrations.AnalystViews() {
		statements = append(statements, fmt.Sprintf("GRANT SELECT ON %s.%s TO %s", database, view, user))
	}
	return statements
}

// ApplyAnalystGrants runs AnalystGrants.
func (s *Store) ApplyAnalystGrants(ctx context.Context, user, password string) error {
	for _, statement := range s.AnalystGrants(user, password) {
		if err := s.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
