package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// scratchSuffix names the database in which a file's small tables are read.
const scratchSuffix = "_backup_check"

// shardBackup is a shard's file, as it was found.
type shardBackup struct {
	backupContents
	host       member
	assignment shardAssignment
	id         string // "" if it was made by hand
}

// findBackup finds each shard's file, and checks that together they are one backup of such a cluster.
func (c *cluster) findBackup(ctx context.Context, from BackupFile) ([]shardBackup, error) {
	var files []shardBackup
	for i, replicas := range c.replicas() {
		file, err := c.findShardBackup(ctx, from, replicas)
		if err != nil {
			return nil, err
		}
		// Only rows are restored, so it does not matter whether there was a Keeper.
		if wanted := c.assignmentOf(i); file.assignment.shard != wanted.shard || !slices.Equal(file.assignment.weights, wanted.weights) {
			return nil, file.host.blame(fmt.Errorf("%s is a backup of %s, but this is %s", file.path, file.assignment, wanted))
		}
		files = append(files, file)
		if file.id != files[0].id || file.version != files[0].version {
			return nil, fmt.Errorf("%s and %s are parts of different backups", files[0].path, file.path)
		}
	}
	return files, nil
}

func (c *cluster) findShardBackup(ctx context.Context, from BackupFile, replicas []member) (shardBackup, error) {
	path := shardPath(from.Path, replicas[0].shard)
	databases := Mapped(from.databasesToTry(c.options.Auth.Database), func(name string) string { return name + shardSuffix })
	for _, m := range replicas {
		var file shardBackup
		err := c.onMember(m, func(s server) (err error) {
			scratch := s.inDatabase(s.database + scratchSuffix)
			file, err = scratch.readShardBackup(ctx, path, databases)
			return errors.Join(err, scratch.drop(context.WithoutCancel(ctx), scratch.database))
		})
		if !hasCode(err, codeBackupNotFound) {
			file.host = m
			return file, err
		}
	}
	return shardBackup{}, fmt.Errorf("shard %d has no file %s: put it within the backups' allowed_path of %s",
		replicas[0].shard, path, strings.Join(Mapped(replicas, member.address), " or "))
}

// readShardBackup makes the database anew, and leaves it to be dropped.
func (s server) readShardBackup(ctx context.Context, path string, databases []string) (file shardBackup, err error) {
	if err := s.drop(ctx, s.database); err != nil {
		return file, err
	}
	if err := s.createDatabase(ctx, s.database, ""); err != nil {
		return file, err
	}
	if file.backupContents, err = s.readContents(ctx, path, databases); err != nil {
		return file, err
	}
	if err := s.restoreView(ctx, path, file.database, assignmentView); err != nil {
		return file, err
	}
	if file.assignment, err = s.readAssignment(ctx, s.database); err != nil {
		return file, err
	}
	err = s.restoreView(ctx, path, backupIDDatabase, backupIDView)
	if hasCode(err, codeBackupEntryNotFound) {
		return file, nil
	}
	if err == nil {
		err = s.ScanOne(ctx, Query{SQL: `SELECT id FROM ` + qualified(s.database, backupIDView)}, &file.id)
	}
	return file, err
}

// restoreView works only for a view that reads no table.
func (s server) restoreView(ctx context.Context, path, database, view string) error {
	return s.Exec(ctx, Query{SQL: fmt.Sprintf(`RESTORE TABLE %s AS %s FROM File(%s)`, qualified(database, view), qualified(s.database, view), Literal(path))})
}
