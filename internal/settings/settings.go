// Package settings reads ringkv's variables, for the Lambda and for serve.
package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/store"
)

// Settings are the variables' values, checked.
type Settings struct {
	Nodes []string
	// Store is the engine's name, or "auto".
	Store              string
	Dir, Table, Bucket string
	Origins            []string
	// MemoryBytes is 0 where KV_MEMORY_MB is not set.
	MemoryBytes int64

	adminHashes         [][sha256.Size]byte
	maintain, accessLog string
}

// Read takes each variable from get.
func Read(get func(variable string) string) (*Settings, error) {
	trimmed := func(variable string) string { return strings.TrimSpace(get(variable)) }
	s := &Settings{
		Nodes:     strings.Split(get("KV_NODES"), ","),
		Store:     cmp.Or(trimmed("KV_STORE"), "auto"),
		Dir:       cmp.Or(get("KV_DIR"), "ringkv-data"),
		Table:     trimmed("KV_TABLE"),
		Bucket:    trimmed("KV_BUCKET"),
		maintain:  strings.ToLower(trimmed("KV_MAINTAIN")),
		accessLog: strings.ToLower(trimmed("KV_ACCESS_LOG")),
	}
	if !slices.Contains([]string{"auto", "memory", "disk", "dynamodb"}, s.Store) {
		return nil, fmt.Errorf("KV_STORE is %q; expected memory, disk, dynamodb or auto", s.Store)
	}
	for variable, value := range map[string]string{"KV_MAINTAIN": s.maintain, "KV_ACCESS_LOG": s.accessLog} {
		if !slices.Contains([]string{"", "true", "false"}, value) {
			return nil, fmt.Errorf("%s is %q; expected true or false", variable, value)
		}
	}
	var err error
	if s.adminHashes, err = parseHashes(trimmed("KV_ADMIN_TOKEN_SHA256")); err != nil {
		return nil, err
	}
	if s.MemoryBytes, err = parseMemory(trimmed("KV_MEMORY_MB")); err != nil {
		return nil, err
	}
	if s.Origins, err = parseOrigins(get("KV_CORS_ORIGINS")); err != nil {
		return nil, err
	}
	return s, nil
}

func parseHashes(list string) (hashes [][sha256.Size]byte, _ error) {
	if list == "" {
		return nil, nil
	}
	// A blank is refused like any other slip: a list of nothing but blanks would leave serve open.
	for text := range strings.SplitSeq(list, ",") {
		hash, err := hex.DecodeString(strings.TrimSpace(text))
		if err != nil || len(hash) != sha256.Size {
			// The text is not echoed: it may be the token itself.
			return nil, errors.New("KV_ADMIN_TOKEN_SHA256 must be the token's SHA-256 as 64 hex digits, or several with commas between: printf %s TOKEN | sha256sum")
		}
		hashes = append(hashes, [sha256.Size]byte(hash))
	}
	return hashes, nil
}

func parseMemory(text string) (bytes int64, _ error) {
	if text == "" {
		return 0, nil
	}
	mebibytes, err := strconv.ParseInt(text, 10, 32)
	if err != nil || mebibytes < 1 {
		return 0, fmt.Errorf("KV_MEMORY_MB is %q; expected a whole number of MiB above zero", text)
	}
	return mebibytes << 20, nil
}

func parseOrigins(list string) (origins []string, _ error) {
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		origin := strings.ToLower(strings.TrimSuffix(text, "/"))
		if origin != "*" && !isOrigin(origin) {
			return nil, fmt.Errorf("KV_CORS_ORIGINS holds %q; expected origins such as https://app.example.com, with no path, or *", text)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

// isOrigin reports whether text is a scheme and a host, with no wildcard and nothing after.
func isOrigin(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || strings.Contains(text, "*") {
		return false
	}
	return text == u.Scheme+"://"+u.Host
}

// NeedTable checks the settings of the dynamodb engine.
func (s *Settings) NeedTable() error {
	if s.Table == "" || s.Bucket == "" {
		return errors.New("the dynamodb store needs KV_TABLE and KV_BUCKET, which are the stack's outputs TableName and BucketName")
	}
	return nil
}

// Maintains returns KV_MAINTAIN, or usually if it is not set.
func (s *Settings) Maintains(usually bool) bool {
	if s.maintain == "" {
		return usually
	}
	return s.maintain == "true"
}

// AccessLog returns the observer that KV_ACCESS_LOG asks for, or nil.
func (s *Settings) AccessLog(log *slog.Logger) requestlog.Observer {
	if s.accessLog != "true" {
		return nil
	}
	return requestlog.Access(log)
}

// Manager returns the manager that the settings describe, over an engine.
func (s *Settings) Manager(engine store.Store, log *slog.Logger, maintains bool, options ...core.Option) (*core.Manager, error) {
	options = append(options, core.WithStore(engine), core.WithLogger(log))
	if !maintains {
		options = append(options, core.WithoutMaintenance())
	}
	for _, hash := range s.adminHashes {
		options = append(options, core.WithAdminToken(hash))
	}
	manager, err := core.NewManager(s.Nodes, options...)
	if err != nil {
		return nil, fmt.Errorf("KV_NODES: %w", err)
	}
	return manager, nil
}
