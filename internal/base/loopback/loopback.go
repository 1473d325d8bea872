// Package loopback has the rule for where a store may be open.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsLocal reports whether host, with or without a port, can only be this machine.
func IsLocal(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback()
}

// IsSecure reports whether nobody can forge the answers from an address: it is https, or http on this machine.
func IsSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && IsLocal(u.Host)
}

// IsLocalURL reports whether an address can only lead to this machine.
func IsLocalURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && IsLocal(u.Host)
}
