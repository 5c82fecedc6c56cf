package search

import (
	"regexp"
	"strings"
)

var (
	webAddress = regexp.MustCompile(`https?://([^\s/]+)(\S*)`)
	filePath   = regexp.MustCompile(`(?:^|[\s"'(])(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w./\\-]+`)
	extension  = regexp.MustCompile(`\.([A-Za-z][A-Za-z0-9]{1,4})\.?$`)
)

// splitAddresses puts in place of each URL and path in a request what it calls for: a tool for web pages, or for files of that type.
// The names in them are someone's own, and tell little. They come back apart.
func splitAddresses(text string) (request, names string) {
	var own strings.Builder
	text = webAddress.ReplaceAllStringFunc(text, func(address string) string {
		parts := webAddress.FindStringSubmatch(address)
		own.WriteString(parts[2] + ", ")
		return parts[1] + ", url,"
	})
	text = filePath.ReplaceAllStringFunc(text, func(path string) string {
		own.WriteString(path + ", ")
		if found := extension.FindStringSubmatch(path); found != nil {
			return " " + found[1] + " file, filesystem,"
		}
		return " directory, filesystem,"
	})
	return text, own.String()
}
