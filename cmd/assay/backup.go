package main

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"assay/internal/store/clickhouse"
)

const ownServerHelp = "With --clickhouse the server itself writes and reads the file, so FILE is a name within its backups' allowed_path.\n" +
	"With --clickhouse-cluster each shard has a file of its own: assay.tar stands for assay-shard-1.tar, assay-shard-2.tar and so on."

func newBackupCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Write all the data to a tar file, while Assay runs or not", Args: cobra.ExactArgs(1),
		Long: "Writes all the data to a new tar file, with ClickHouse's own BACKUP.\n" + ownServerHelp, Example: "  assay backup assay-2026-06-17.tar",
		RunE: func(command *cobra.Command, args []string) error {
			return g.with(command, func(in *installation) error {
				written, err := in.backUp(command.Context(), args[0])
				if err != nil {
					return fmt.Errorf("cannot back up to %s: %w", args[0], err)
				}
				_, err = fmt.Fprintln(command.OutOrStdout(), "backed up to", cmp.Or(strings.Join(clickhouse.Mapped(written, clickhouse.ShardFile.String), ", "), args[0]))
				return err
			})
		},
	}
}

func (in *installation) backUp(ctx context.Context, file string) ([]clickhouse.ShardFile, error) {
	if in.servers.BackupDir == "" {
		return clickhouse.Backup(ctx, in.dsn(), file)
	}
	if _, err := os.Lstat(file); err == nil {
		return nil, errors.New("it exists: name a new file")
	}
	return nil, in.withTransitFile(func(transit string) error {
		if _, err := clickhouse.Backup(ctx, in.dsn(), transit); err != nil {
			return err
		}
		return copyFile(transit, file)
	})
}

// withTransitFile names a file in the one place where the embedded engine may keep backups, and removes it afterwards.
func (in *installation) withTransitFile(use func(path string) error) error {
	path := filepath.Join(in.servers.BackupDir, "transit-"+rand.Text()+".tar")
	defer func() { _ = os.Remove(path) }()
	return use(path)
}

// copyFile leaves a whole file, on disk and private, or none.
func copyFile(from, to string) error {
	source, err := os.Open(filepath.Clean(from))
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(to)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = target.Cleanup() }()
	if _, err := io.Copy(target, source); err != nil {
		return err
	}
	return target.CloseAtomicallyReplace()
}

func newRestoreCommand(g *globals) *cobra.Command {
	var replace bool
	var from clickhouse.BackupFile
	command := &cobra.Command{
		Use: "restore FILE", Short: "Load a backup, and rebuild what is derived", Args: cobra.ExactArgs(1),
		Long: "Loads a backup, migrates it and rebuilds what is derived. Stop every `assay serve` on the data first.\n" + ownServerHelp,
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			from.Path = args[0]
			return g.withServers(command, func(in *installation) error {
				if err := in.refreshWorker().RunExclusive(ctx, func(ctx context.Context) error { return in.restore(ctx, from, replace) }); err != nil {
					return fmt.Errorf("cannot restore %s: %w", args[0], err)
				}
				if err := in.openStore(ctx); err != nil {
					return err
				}
				if err := in.refreshWorker().Rebuild(ctx); err != nil {
					return fmt.Errorf("the facts are restored, but run `assay rebuild`: %w", err)
				}
				_, err := fmt.Fprintln(command.OutOrStdout(), "restored", args[0])
				return err
			})
		},
	}
	command.Flags().BoolVar(&replace, "replace", false, "discard the data that is there, but for revoked keys and opt-outs")
	command.Flags().StringVar(&from.Database, "from-database", "", "with --clickhouse, the `NAME` of the database in a backup of schema 14 or before, if neither assay nor this one's")
	return command
}

func (in *installation) restore(ctx context.Context, from clickhouse.BackupFile, replace bool) (err error) {
	if in.servers.BackupDir == "" {
		err = clickhouse.Restore(ctx, in.dsn(), from, replace)
	} else {
		err = in.withTransitFile(func(transit string) error {
			if err := copyFile(from.Path, transit); err != nil {
				return err
			}
			database, err := databaseInBackup(transit)
			if err != nil {
				return err
			}
			return clickhouse.Restore(ctx, in.dsn(), clickhouse.BackupFile{Path: transit, Database: database}, replace)
		})
	}
	if err != nil {
		return err
	}
	// What Redis knew, such as opt-outs and cursors, was about the data that is gone.
	keys, err := in.redis.Keys(ctx, "assay:*").Result()
	for i := 0; i < len(keys) && err == nil; i++ {
		if !strings.HasPrefix(keys[i], "assay:lease:") {
			err = in.redis.Del(ctx, keys[i]).Err()
		}
	}
	return err
}

// databaseInBackup reads the name from that of the database's definition, metadata/NAME.sql.
func databaseInBackup(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for entries := tar.NewReader(file); ; {
		entry, err := entries.Next()
		if err != nil {
			return "", fmt.Errorf("it is not a whole backup, as `assay backup` writes one: %w", err)
		}
		if name := databaseDefinition.FindStringSubmatch(entry.Name); name != nil {
			return url.PathUnescape(name[1])
		}
	}
}

var databaseDefinition = regexp.MustCompile(`^/?metadata/([^/]+)\.sql$`)

func newRebuildCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use: "rebuild", Short: "Compute all that is derived again from the facts, while Assay runs or not", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return g.with(command, func(in *installation) error {
				if err := in.refreshWorker().Rebuild(command.Context()); err != nil {
					return err
				}
				if err := in.rebalances().Rebuild(command.Context()); err != nil {
					return fmt.Errorf("revising the rebalances: %w", err)
				}
				_, err := fmt.Fprintln(command.OutOrStdout(), "rebuilt the probe rollup, the current figures, the score history and the rebalances")
				return err
			})
		},
	}
}
