// Command release builds Assay's release archive and its checksum. Run it at the repository's root:
//
//	go run ./internal/release
//
// One commit and one version of Go give the same bytes on any machine.
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"assay/internal/platform/version"
)

const mainPackage = "./cmd/assay"

var (
	platformForm = regexp.MustCompile(`^(linux|darwin)/(amd64|arm64)$`) // those that the engine is published for
	versionForm  = regexp.MustCompile(`^[0-9A-Za-z.+-]{0,80}$`)
)

// release is one archive to build.
type release struct {
	platform string
	version  string // if empty, the one that Go takes from the clone
	out      string
}

func main() {
	var r release
	flag.StringVar(&r.platform, "platform", runtime.GOOS+"/"+runtime.GOARCH, "the `OS/ARCH` to build for: linux or darwin, amd64 or arm64")
	flag.StringVar(&r.version, "version", "", "the `VERSION` to record (default: from the commit's tag, or its time and hash)")
	flag.StringVar(&r.out, "out", "dist", "the `DIR` to write to")
	flag.Parse()
	path, err := r.write(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
	fmt.Println(path)
}

func (r release) check() error {
	if _, err := os.Stat(mainPackage); err != nil {
		return errors.New("run this at the repository's root")
	}
	if !platformForm.MatchString(r.platform) {
		return errors.New("-platform must be linux or darwin with amd64 or arm64, as in linux/arm64")
	}
	if !versionForm.MatchString(r.version) {
		return errors.New("-version must be of letters, digits and . + -, as in v1.0.0")
	}
	return nil
}

// write gives the archive's path.
func (r release) write(ctx context.Context) (string, error) {
	if err := r.check(); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "assay-release-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	build, err := r.compile(ctx, filepath.Join(scratch, program))
	if err != nil {
		return "", err
	}
	content, err := r.gather(ctx, scratch)
	if err != nil {
		return "", err
	}
	name := strings.Join([]string{program, cmp.Or(r.version, build.Version), strings.ReplaceAll(r.platform, "/", "_")}, "_")
	packed, err := content.pack(name, *cmp.Or(build.CommittedAt, new(time.Unix(0, 0))))
	if err != nil {
		return "", err
	}
	path := filepath.Join(r.out, name+".tar.gz")
	checksum := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(packed), filepath.Base(path))
	return path, cmp.Or(os.MkdirAll(r.out, 0o755), os.WriteFile(path, packed, 0o644), os.WriteFile(path+".sha256", checksum, 0o644))
}

func (r release) compile(ctx context.Context, binary string) (version.Build, error) {
	linking := "-ldflags=-s -w"
	if r.version != "" {
		linking += " -X " + version.Variable + "=" + r.version
	}
	if _, err := r.runGo(ctx, "build", linking, "-o", binary, mainPackage); err != nil {
		return version.Build{}, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return version.Build{}, err
	}
	return version.Of(info), nil
}

// runGo overrides the settings of the caller's that would change the binary.
func (r release) runGo(ctx context.Context, args ...string) ([]byte, error) {
	system, processor, _ := strings.Cut(r.platform, "/")
	command := exec.CommandContext(ctx, "go", args...)
	command.Stderr, command.Env = os.Stderr, append(os.Environ(),
		"GOOS="+system, "GOARCH="+processor, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath -mod=readonly")
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}
