// Package version tells which build of Assay a binary is.
package version

import (
	"cmp"
	"runtime/debug"
	"time"
)

// Unknown is the version of a binary that was built outside a git clone and given none.
const Unknown = "devel"

// Variable is the one to set with the linker's -X, where there is no clone to take the version from.
const Variable = "assay/internal/platform/version.given"

var given string

// Build is what the Go toolchain recorded in a binary.
type Build struct {
	Version     string     `json:"version"`
	Commit      *string    `json:"commit"`
	CommittedAt *time.Time `json:"committedAt"`
	Modified    *bool      `json:"modified"` // whether the files differed from the commit
	Go          string     `json:"go"`
	Platform    string     `json:"platform"`
}

// Current is the running binary's.
func Current() Build {
	info, _ := debug.ReadBuildInfo()
	build := Of(cmp.Or(info, &debug.BuildInfo{}))
	build.Version = cmp.Or(given, build.Version)
	return build
}

// Of reads a binary's record. In a clone, Go makes the version from the commit's tag, or else from its time and hash.
func Of(info *debug.BuildInfo) Build {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	build := Build{Version: info.Main.Version, Go: info.GoVersion, Platform: settings["GOOS"] + "/" + settings["GOARCH"]}
	if build.Version == "" || build.Version == "(devel)" {
		build.Version = Unknown
	}
	if at, err := time.Parse(time.RFC3339, settings["vcs.time"]); err == nil {
		build.Commit, build.CommittedAt, build.Modified = new(settings["vcs.revision"]), &at, new(settings["vcs.modified"] == "true")
	}
	return build
}
