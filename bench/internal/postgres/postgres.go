// Package postgres runs a throwaway PostgreSQL, reachable only through a Unix socket.
package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ErrNotInstalled means that no PostgreSQL server was found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// All of the data fits in its buffers, every sort in memory, and a query may use every core.
const tuning = "-c shared_buffers=2GB -c work_mem=256MB -c maintenance_work_mem=1GB -c random_page_cost=1.1 " +
	"-c max_parallel_workers_per_gather=8 -c parallel_setup_cost=0 -c parallel_tuple_cost=0 " +
	"-c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=8GB -c fsync=off -c timezone=UTC -c listen_addresses="

// Server is a running PostgreSQL.
type Server struct {
	programs, dir string
	owner         *syscall.Credential // nil for this process's own
}

// Start makes a new cluster in a temporary directory.
func Start(ctx context.Context) (*Server, error) {
	programs, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output()
	s := &Server{programs: strings.TrimSpace(string(programs))}
	if _, absent := os.Stat(filepath.Join(s.programs, "initdb")); err != nil || absent != nil {
		return nil, ErrNotInstalled
	}
	if s.dir, err = os.MkdirTemp("", "assay-postgres-"); err != nil {
		return nil, err
	}
	err = s.leaveRoot()
	if err == nil {
		_, err = s.run(ctx, nil, "initdb", "--auth=trust", "--username=bench", "--no-sync", "--locale=C", "data")
	}
	if err == nil {
		_, err = s.run(ctx, nil, "pg_ctl", "start", "--pgdata=data", "--log=log", "--options="+tuning+" -k '"+s.dir+"'")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

// leaveRoot hands the cluster to nobody, since PostgreSQL refuses to run as root.
func (s *Server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(uidErr, gidErr, os.Chown(s.dir, uid, gid))
}

func (s *Server) run(ctx context.Context, input io.Reader, program string, args ...string) ([]byte, error) {
	var problems bytes.Buffer
	command := exec.CommandContext(ctx, filepath.Join(s.programs, program), args...)
	command.Dir, command.Stdin, command.Stderr = s.dir, input, &problems
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, problems.Bytes())
	}
	return output, nil
}

// Query gives the result as CSV without a header. input, which may be nil, feeds COPY FROM STDIN.
func (s *Server) Query(ctx context.Context, sql string, input io.Reader) ([]byte, error) {
	return s.run(ctx, input, "psql", "--no-psqlrc", "--quiet", "--csv", "--tuples-only", "--host="+s.dir, "--username=bench", "--dbname=postgres", "--command="+sql)
}

// Stop ends the server and deletes its data.
func (s *Server) Stop(ctx context.Context) error {
	_, err := s.run(context.WithoutCancel(ctx), nil, "pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
	return errors.Join(err, os.RemoveAll(s.dir))
}
