package reviewed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/domain/fact"
)

// Read reads listing files, and the .yaml and .yml files under folders. The error names every fault in all of them.
func Read(paths []string) ([]Listing, error) {
	var files []string
	var problems []error
	for _, root := range paths {
		found, err := filesUnder(root)
		files = append(files, found...)
		problems = append(problems, err)
	}
	var listings []Listing
	fileOf := map[fact.ID]string{}
	for _, path := range files {
		listing, err := ReadFile(path)
		if other, taken := fileOf[listing.Entity]; err == nil && other == path {
			continue // named by itself and by its folder
		} else if err == nil && taken {
			err = fmt.Errorf("%s: service: %s lists %s too", path, other, listing.Entity)
		}
		fileOf[listing.Entity] = path
		listings = append(listings, listing)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return listings, nil
}

// filesUnder passes over what is hidden, such as .github in a repository or ..data in a mounted ConfigMap.
func filesUnder(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{filepath.Clean(root)}, nil
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		extension := strings.ToLower(filepath.Ext(name))
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml") {
			files = append(files, filepath.Join(root, name))
		}
		return nil
	})
	return files, err
}
