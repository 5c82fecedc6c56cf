// Package embedded runs ClickHouse and Redis for a data directory, so that Assay needs nothing installed.
// All commands on one directory share the servers, which live until the last of them has gone.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"
)

// The logins. The application's is the definer of the analysts' views, so it is never renamed.
const (
	ApplicationUser = "assay"
	analystUser     = "analyst"
	database        = "assay"
)

// Options say which servers are wanted, and where.
type Options struct {
	Dir               string
	ClickHouse, Redis bool
	TCPPort, HTTPPort int      // ClickHouse's; 0 keeps those that the directory has
	AnalystViews      []string // all that the analyst may select from
	Log               zerolog.Logger

	// For engines that are to form a cluster:
	Password      string // the application's, in a new directory; "" makes one up
	RemoteServers string // XML for the configuration's <remote_servers>
}

// Servers says how to reach the running servers.
type Servers struct {
	ClickHouseDSN   string
	ClickHouseHTTP  string
	AnalystUser     string
	AnalystPassword string
	BackupDir       string // the one place where ClickHouse may write backups
	RedisURL        string

	attached []*attachment
}

// Attach joins the directory's servers, starting those that are not running, and restarts them
// whenever they die until Close is called.
func Attach(ctx context.Context, options Options) (*Servers, error) {
	if !canRunChild {
		return nil, errors.New("embedded.RunChild must be the first call of main or TestMain")
	}
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "run"), 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data directory (choose another with --data): %w", err)
	}
	options.Dir = dir
	servers := &Servers{}
	if err := servers.attach(ctx, options); err != nil {
		servers.Close()
		return nil, err
	}
	return servers, nil
}

func (s *Servers) attach(ctx context.Context, options Options) error {
	// Whoever comes second waits here until the first has chosen the ports and the servers answer.
	setup, err := waitForLock(ctx, filepath.Join(options.Dir, "run", "setup.lock"), exclusive)
	if err != nil {
		return err
	}
	defer release(setup)
	access, err := settleAccess(options)
	if err != nil {
		return err
	}
	var wanted []server
	if options.ClickHouse {
		wanted = append(wanted, clickHouseServer(options, access))
		dsn := url.URL{Scheme: "clickhouse", User: url.UserPassword(ApplicationUser, access.Password), Host: loopback(access.TCPPort), Path: database}
		s.ClickHouseDSN, s.ClickHouseHTTP = dsn.String(), "http://"+loopback(access.HTTPPort)
		s.AnalystUser, s.AnalystPassword, s.BackupDir = analystUser, access.AnalystPassword, backupDir(options.Dir)
	}
	if options.Redis {
		wanted = append(wanted, redisServer(options, access))
		s.RedisURL = "redis://:" + access.RedisPassword + "@" + loopback(access.RedisPort)
	}
	for _, server := range wanted {
		attachment, err := server.attach(ctx, options.Log)
		if err != nil {
			return err
		}
		s.attached = append(s.attached, attachment)
	}
	return nil
}

// Close leaves the servers. If nobody else is attached, it returns once they have shut down.
func (s *Servers) Close() {
	for _, attachment := range s.attached {
		attachment.leave()
	}
	for _, attachment := range s.attached {
		attachment.awaitShutdown()
	}
	s.attached = nil
}
