package embedded

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"
)

// EngineVersion is that of the package that holds the embedded ClickHouse.
const EngineVersion = "26.7.3-stable.1"

const (
	libraryVariable = "CHDB_LIB_PATH"
	libraryFile     = "libchdb.so"
	otherWays       = "set " + libraryVariable + " to a " + libraryFile + ", name a server with --clickhouse, or use docker-compose.yml"
)

// enginePackage is one in which ClickHouse's makers publish the engine.
type enginePackage struct {
	name      string
	integrity string // of its archive, as `npm view NAME@VERSION dist.integrity` gives it
}

var enginePackages = map[string]enginePackage{
	"linux/amd64":  {"@chdb/lib-linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
	"linux/arm64":  {name: "@chdb/lib-linux-arm64-gnu"},
	"darwin/amd64": {name: "@chdb/lib-darwin-x64"},
	"darwin/arm64": {name: "@chdb/lib-darwin-arm64"},
}

// findLibrary gives the engine's path, fetching it into the user's cache the first time.
func findLibrary(ctx context.Context, log zerolog.Logger) (string, error) {
	if path := os.Getenv(libraryVariable); path != "" {
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("%s: %w", libraryVariable, err)
		}
		return filepath.Abs(path)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; or %s", err, otherWays)
	}
	dir := filepath.Join(cache, "assay", "chdb-"+EngineVersion+"-"+runtime.GOARCH)
	path := filepath.Join(dir, libraryFile)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	fetching, err := waitForLock(ctx, filepath.Join(dir, "fetch.lock"), exclusive)
	if err != nil {
		return "", err
	}
	defer release(fetching)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, fetchLibrary(ctx, path, log)
}

func fetchLibrary(ctx context.Context, path string, log zerolog.Logger) error {
	engine, published := enginePackages[runtime.GOOS+"/"+runtime.GOARCH]
	if !published {
		return fmt.Errorf("there is no engine for %s/%s: %s", runtime.GOOS, runtime.GOARCH, otherWays)
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("the engine is fetched with npm, which is not on PATH: install npm, " + otherWays)
	}
	// One fixed name, so that what an interrupted fetch left is cleared by the next.
	scratch := filepath.Join(filepath.Dir(path), "download")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	log.Info().Msgf("fetching the ClickHouse engine with npm (about 180 MB, once) into %s", filepath.Dir(path))
	pack := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", engine.name+"@"+EngineVersion)
	var complaint strings.Builder
	pack.Dir, pack.Stderr = scratch, &complaint
	archive, err := pack.Output()
	if err != nil {
		cause, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("npm could not fetch %s (%w; %s): check npm's registry, %s", engine.name, err, cause, otherWays)
	}
	fetched := filepath.Join(scratch, strings.TrimSpace(string(archive)))
	switch integrity, err := integrityOf(fetched); {
	case err != nil:
		return err
	case engine.integrity == "":
		log.Warn().Msgf("this build has no digest for %s, so only npm has checked it; it is %s", engine.name, integrity)
	case integrity != engine.integrity:
		return fmt.Errorf("%s is not the engine that was published (its digest is %s): check npm's registry, %s", engine.name, integrity, otherWays)
	}
	log.Info().Msg("unpacking the engine")
	return unpackLibrary(fetched, path)
}

func integrityOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer release(file)
	digest := sha512.New()
	_, err = io.Copy(digest, file)
	return "sha512-" + base64.StdEncoding.EncodeToString(digest.Sum(nil)), err
}

func unpackLibrary(archive, path string) error {
	packed, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer release(packed)
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return fmt.Errorf("looking for %s in the package: %w", libraryFile, err)
		}
		if header.Name == "package/"+libraryFile {
			return writeWhole(path, filepath.Dir(archive), files)
		}
	}
}

func writeWhole(path, scratch string, content io.Reader) error {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(scratch), renameio.WithPermissions(0o755))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := io.Copy(pending, content); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
