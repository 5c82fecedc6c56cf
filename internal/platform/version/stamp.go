package version

import (
	"fmt"
	"os"
)

// Stamp differs between any two builds, those of one version too. It is empty if the program's file cannot be found.
// It is taken at the start, since an upgrade may replace the file later.
var Stamp = stamp()

func stamp() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s %d %d", Current().Version, file.Size(), file.ModTime().UnixNano())
}
