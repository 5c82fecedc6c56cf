package main

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
)

const maxPasswordBytes = 4096

// readPasswords puts the passwords that are in files into the servers' addresses.
func (g *globals) readPasswords() (err error) {
	if g.clickHouse, err = withPassword(g.clickHouse, g.clickHousePasswordFile); err != nil {
		return fmt.Errorf("--clickhouse-password-file: %w", err)
	}
	if g.redisURL, err = withPassword(g.redisURL, g.redisPasswordFile); err != nil {
		return fmt.Errorf("--redis-password-file: %w", err)
	}
	return nil
}

// withPassword leaves an empty address alone, since an embedded server has a password of its own.
func withPassword(address, path string) (string, error) {
	if address == "" || path == "" {
		return address, nil
	}
	password, err := readPassword(path)
	if err != nil {
		return "", err
	}
	// Not url.Parse, which refuses a list of hosts.
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	user := ""
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		user, _, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	return scheme + "://" + user + url.UserPassword("", password).String() + "@" + rest, nil
}

func readPassword(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxPasswordBytes+1))
	if len(text) > maxPasswordBytes {
		return "", fmt.Errorf("%s is over %d bytes, so it is no password", path, maxPasswordBytes)
	}
	return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), err
}
