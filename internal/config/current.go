package config

import "sync"

// Current is the configuration of a running server, whose monitors and alerts can be replaced. It is safe for concurrent use.
type Current struct {
	mu       sync.Mutex
	config   *Config
	replaced chan struct{}
}

// NewCurrent begins with the configuration that the server started with.
func NewCurrent(c *Config) *Current { return &Current{config: c, replaced: make(chan struct{})} }

// Get gives the configuration, which must not be changed, and a channel that is closed once there is a newer one.
func (c *Current) Get() (config *Config, replaced <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.config, c.replaced
}

// Set replaces it.
func (c *Current) Set(config *Config) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.replaced)
	c.config, c.replaced = config, make(chan struct{})
}

// WithWatchingOf is the configuration with another's monitors, alerts and heartbeat, and the addresses that they may reach.
func (c *Config) WithWatchingOf(read *Config) *Config {
	next := *c
	next.Watching, next.lines = read.Watching, read.lines
	next.Monitor.AllowLoopback, next.Monitor.AllowNetworks = read.Monitor.AllowLoopback, read.Monitor.AllowNetworks
	return &next
}
