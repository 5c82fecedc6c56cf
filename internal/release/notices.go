package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesPreface = `The assay binary contains the software and data below, each under its own terms.
Assay's own code, pages, styles and icon are under LICENSE.
The ClickHouse engine is not in the binary or the archive: it is fetched on first use.
`

// dataNotices are for the data that a package embeds and that its module's licence does not cover.
var dataNotices = map[string]string{
	"golang.org/x/net/publicsuffix": "This package embeds the Public Suffix List, in compiled form. The list is under the Mozilla Public License 2.0,\n" +
		"https://mozilla.org/MPL/2.0/, and its source is at https://publicsuffix.org/list/.\n",
}

// bundledNotices are the licences of the scripts that a package of our own embeds.
var bundledNotices = map[string]string{"assay/internal/serve/httpapi": "console/editor.licences.txt"}

var noticeName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-_][\w-]+)?(\.(md|txt|rst|code))?$`)

// linkedPackage is what `go list` says of a package in the binary.
type linkedPackage struct {
	ImportPath, Dir string
	Module          *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

func (r release) notices(ctx context.Context) ([]byte, error) {
	listed, err := r.runGo(ctx, "list", "-deps", "-json=ImportPath,Dir,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	goRoot, err := r.runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	standard := &module{Path: "Go", Version: "standard library", Dir: strings.TrimSpace(string(goRoot))}
	var packages []linkedPackage
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		p.Module = cmp.Or(p.Module, standard)
		packages = append(packages, p)
	}
	return noticesOf(packages)
}

func noticesOf(packages []linkedPackage) ([]byte, error) {
	texts := map[string]string{} // by heading
	for _, p := range packages {
		if p.Module.Main {
			if path, bundles := bundledNotices[p.ImportPath]; bundles {
				text, err := os.ReadFile(filepath.Join(p.Dir, path))
				if err != nil {
					return nil, err
				}
				texts[p.ImportPath+": "+path] = string(text)
			}
			continue
		}
		found, err := p.licences()
		if err != nil {
			return nil, err
		}
		maps.Copy(texts, found)
		if text, embedsData := dataNotices[p.ImportPath]; embedsData {
			texts[p.ImportPath+": embedded data"] = text
		}
	}
	all := []byte(noticesPreface)
	for _, heading := range slices.Sorted(maps.Keys(texts)) {
		all = fmt.Appendf(all, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), heading, strings.Trim(texts[heading], "\r\n"))
	}
	return all, nil
}

// licences reads the package's folder and each above it in its module, since code that a module took from elsewhere brings its own terms.
func (p linkedPackage) licences() (map[string]string, error) {
	owner, root := p.Module.Path+" "+p.Module.Version, p.Module.Dir
	found := map[string]string{}
	for dir := p.Dir; strings.HasPrefix(dir, root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			found[owner+": "+filepath.ToSlash(path[len(root)+1:])] = string(text)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no licence file in %s, so %s cannot be shipped", owner, root, p.ImportPath)
	}
	return found, nil
}
