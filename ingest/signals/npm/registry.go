package npm

import (
	"context"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"

	"assay/internal/config"
)

// usersRegistry is the registry that the user's own npm is set to, or "".
var usersRegistry = sync.OnceValue(func() string {
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Second)
	defer stop()
	printed, _ := exec.CommandContext(ctx, "npm", "config", "get", "registry").Output()
	address, err := url.Parse(strings.TrimSpace(string(printed)))
	if err != nil || address.Scheme != "https" {
		return ""
	}
	address.User = nil // the address appears in messages
	return strings.TrimRight(address.String(), "/")
})

// Registry is the address of the registry to search, or "" if none is known.
func Registry(c *config.Config) string {
	registry := c.Source("npm").Base("")
	if registry == "" && c.Live {
		return usersRegistry()
	}
	return registry
}
