package function

import (
	"errors"

	"github.com/ringkv/ringkv/internal/lambda/awsenv"
	"github.com/ringkv/ringkv/internal/settings"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/store/memory"
)

func openEngine(s *settings.Settings, get func(string) string, samLocal bool, memoryCap int64) (store.Store, error) {
	switch {
	case s.Store == "disk":
		return nil, errors.New("KV_STORE is disk, but a Lambda has no disk that lasts; use dynamodb, memory or auto")
	case s.Store == "memory" || s.Store == "auto" && samLocal:
		return memory.New(memory.Options{MaxBytes: memoryCap}), nil
	}
	config, err := awsenv.Config(get)
	if err := errors.Join(err, s.NeedTable()); err != nil {
		return nil, err
	}
	return dynamo.New(dynamo.Options{Config: config, Table: s.Table, Bucket: s.Bucket}), nil
}
