package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
)

// restore moves both databases aside on every host, as a single server does with its one.
//
// No statement changes all hosts at once, so one database decides for all: the first host's old front. It is moved aside
// first and put back last, and while it lies aside the restore is unfinished. Dropping it is what finishes the restore.
func (c *cluster) restore(ctx context.Context, from BackupFile, replace bool) error {
	err := c.checkWhole(ctx)
	if errors.Is(err, errNotWhole) {
		err = c.putBack(ctx)
	}
	if err == nil {
		err = c.checkReplaceable(ctx, replace)
	}
	if err != nil {
		return err
	}
	files, err := c.findBackup(ctx, from)
	if err != nil {
		return err
	}
	// A restore that had finished may have been cut off while it dropped these.
	if err := c.dropAside(ctx); err != nil {
		return err
	}
	// ClickHouse goes on with a restore whose client has left, so it is waited for.
	ctx = context.WithoutCancel(ctx)
	if err := c.replaceWith(ctx, files); err != nil {
		return errors.Join(err, c.putBack(ctx))
	}
	if err := c.dropAside(ctx); err != nil {
		return fmt.Errorf("cannot drop the data that was replaced, so run the restore again: %w", err)
	}
	return nil
}

func (c *cluster) checkWhole(ctx context.Context) error {
	var interrupted bool
	err := c.onMember(c.members[0], func(s server) (err error) {
		interrupted, err = s.hasDatabase(ctx, s.database+asideSuffix)
		return err
	})
	if interrupted {
		return errNotWhole
	}
	return err
}

func (c *cluster) checkReplaceable(ctx context.Context, replace bool) error {
	return c.onMembers(func(m member, s server) error {
		if _, err := s.fitsCluster(ctx, c.topology); err != nil {
			return err
		}
		if _, err := s.checkAssignment(ctx, c.assignmentOf(int(m.shard-1))); err != nil || replace {
			return err
		}
		return s.inDatabase(s.database + shardSuffix).checkEmpty(ctx)
	})
}

// onDatabases goes through each host's front and shard database in turn.
func (c *cluster) onDatabases(use func(server) error) error {
	return c.onMembers(func(_ member, front server) error {
		if err := use(front); err != nil {
			return err
		}
		return use(front.inDatabase(front.database + shardSuffix))
	})
}

func (c *cluster) dropAside(ctx context.Context) error {
	return c.onDatabases(func(s server) error { return s.drop(ctx, s.database+asideSuffix) })
}

func (c *cluster) replaceWith(ctx context.Context, files []shardBackup) error {
	if err := c.onDatabases(func(s server) error { return s.moveAside(ctx) }); err != nil {
		return err
	}
	// The databases that lie aside keep their paths in Keeper.
	if err := c.createShards(ctx, c.newKeeperPaths("-"+rand.Text())); err != nil {
		return err
	}
	if err := c.onEveryShard(ctx, func(shard int) error { return c.loadShard(ctx, files[shard]) }); err != nil {
		return err
	}
	if err := c.prepare(ctx); err != nil {
		return err
	}
	// Keys and opt-outs are on the first shard, and one of its replicas may have lost them.
	for _, m := range c.replicas()[0] {
		if err := c.inShardOf(m).keepRevocations(ctx); err != nil {
			return m.blame(err)
		}
	}
	return nil
}

// inShardOf reaches a host's shard database with the settings that replicas need.
func (c *cluster) inShardOf(m member) server {
	host := c.hosts[slices.Index(c.members, m)]
	return server{DB: host, options: inShard(c.options, m), database: host.database}
}

// loadShard returns once every replica has the rows, which the others fetch from the one with the file.
func (c *cluster) loadShard(ctx context.Context, file shardBackup) error {
	if err := c.inShardOf(file.host).loadTables(ctx, file.backupContents, c.replicated); err != nil || !c.replicated {
		return file.host.blame(err)
	}
	for _, m := range c.replicas()[file.host.shard-1] {
		replica := c.inShardOf(m)
		err := replica.conn.Exec(ctx, `SYSTEM SYNC DATABASE REPLICA `+identifier(replica.database))
		if err == nil {
			err = replica.catchUpWithReplicas(ctx)
		}
		if err != nil {
			return m.blame(err)
		}
	}
	return nil
}

// putBack goes in the reverse order, and stops at a failure. It can be run again from wherever it stopped.
func (c *cluster) putBack(ctx context.Context) error {
	for _, m := range slices.Backward(c.members) {
		if err := c.onMember(m, func(front server) error {
			if err := front.inDatabase(front.database + shardSuffix).putBackIfAside(ctx); err != nil {
				return err
			}
			return front.putBackIfAside(ctx)
		}); err != nil {
			return fmt.Errorf("cannot put the old data back, so run the restore again: %w", err)
		}
	}
	return nil
}

func (s server) putBackIfAside(ctx context.Context) error {
	aside := s.database + asideSuffix
	if moved, err := s.hasDatabase(ctx, aside); err != nil || !moved {
		return err
	}
	var tables uint64
	if err := s.ScanOne(ctx, Query{SQL: `SELECT count() FROM system.tables WHERE database = {name:String}`, Args: Args{"name": aside}}, &tables); err != nil {
		return err
	}
	if tables > 0 {
		return s.putBack(ctx)
	}
	// It only stood in for a missing one, and would keep the next start from making a replicated one.
	if err := s.drop(ctx, s.database); err != nil {
		return err
	}
	return s.drop(ctx, aside)
}
