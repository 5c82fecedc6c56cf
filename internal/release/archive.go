package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const program = "assay"

// shipped are the repository's files and folders that go into the archive as they are.
var shipped = []string{"CHANGELOG.md", "LICENSE", "README.md", "docs", "examples"}

// archive has each file's content by its path.
type archive map[string][]byte

// gather takes the binary from the folder built.
func (r release) gather(ctx context.Context, built string) (archive, error) {
	a := archive{}
	notices, err := r.notices(ctx)
	a["THIRD-PARTY-NOTICES.txt"] = notices
	return a, cmp.Or(err, a.add(os.DirFS(built), program), a.add(os.DirFS("."), shipped...), a.addCompletions())
}

// add leaves out hidden files, such as those that editors and file managers drop.
func (a archive) add(from fs.FS, roots ...string) error {
	for _, root := range roots {
		err := fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.Contains(name, "/.") {
				a[name], err = fs.ReadFile(from, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addCompletions does not run the binary, which may be for another platform. The scripts know only its name, and ask it the rest.
func (a archive) addCompletions() error {
	var bash, zsh, fish bytes.Buffer
	command := &cobra.Command{Use: program}
	err := cmp.Or(command.GenBashCompletionV2(&bash, true), command.GenZshCompletion(&zsh), command.GenFishCompletion(&fish, true))
	a["completions/assay.bash"], a["completions/_assay"], a["completions/assay.fish"] = bash.Bytes(), zsh.Bytes(), fish.Bytes()
	return err
}

// pack gives a gzipped tar of one folder. It records nothing of this machine: no owner, umask or time of day.
func (a archive) pack(folder string, at time.Time) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		header := &tar.Header{Name: path.Join(folder, name), Size: int64(len(a[name])), Mode: 0o644, ModTime: at}
		if name == program || bytes.HasPrefix(a[name], []byte("#!")) {
			header.Mode = 0o755
		}
		if err := files.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := files.Write(a[name]); err != nil {
			return nil, err
		}
	}
	err := cmp.Or(files.Close(), zipper.Close())
	return packed.Bytes(), err
}
