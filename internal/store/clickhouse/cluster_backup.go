package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
)

// Every file of one backup has the same id, as a view of this name. It lies outside the shard's database,
// so that RESTORE DATABASE leaves it out.
const backupIDDatabase, backupIDView = "assay_backup", "id"

// ShardFile is one shard's part of a backup.
type ShardFile struct {
	Host string // its address
	Path string
}

func (f ShardFile) String() string { return f.Path + " on " + f.Host }

// archiveEnding is what ClickHouse chooses the format by. Without one, a backup is a folder.
var archiveEnding = regexp.MustCompile(`(\.tar(\.\w+)?|\.tgz|\.zip)?$`)

// shardPath makes assay-shard-1.tar of assay.tar.
func shardPath(path string, shard uint32) string {
	ending := archiveEnding.FindStringIndex(path)[0]
	return fmt.Sprintf("%s-shard-%d%s", path[:ending], shard, path[ending:])
}

// backUp has the first replica of each shard write its file. Any would do, since a write waits for all of them.
func (c *cluster) backUp(ctx context.Context, path string) ([]ShardFile, error) {
	id := rand.Text()
	files := make([]ShardFile, len(c.shards))
	err := c.onEveryShard(ctx, func(shard int) error {
		m := c.replicas()[shard][0]
		files[shard] = ShardFile{Host: m.address(), Path: shardPath(path, m.shard)}
		return c.onMember(m, func(s server) error { return s.backUpShard(ctx, files[shard].Path, id) })
	})
	return files, err
}

// onEveryShard works on all at once. A failure stops none of the others, since ClickHouse would go on without its client.
func (c *cluster) onEveryShard(ctx context.Context, work func(shard int) error) error {
	return Together(ctx, len(c.shards), func(_ context.Context, shard int) error { return work(shard) })
}

func (s server) backUpShard(ctx context.Context, path, id string) error {
	// Named after the id, so that two backups can run at once.
	view := qualified(s.database, "backup_"+id)
	if err := s.Exec(ctx, Query{SQL: fmt.Sprintf(`CREATE VIEW %s AS SELECT %s AS id COMMENT 'Marks the files of one backup'`, view, Literal(id))}); err != nil {
		return err
	}
	err := s.Exec(ctx, Query{SQL: fmt.Sprintf(`BACKUP DATABASE %s AS %s, TABLE %s AS %s TO File(%s)`,
		identifier(s.database+shardSuffix), defaultDatabase+shardSuffix, view, qualified(backupIDDatabase, backupIDView), Literal(path))})
	return errors.Join(err, s.Exec(context.WithoutCancel(ctx), Query{SQL: `DROP VIEW ` + view}))
}
