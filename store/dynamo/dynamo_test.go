package dynamo

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ringkv/ringkv/store"
)

// optionsAt builds its Config by hand, as the Lambda does.
func optionsAt(endpoint string) Options {
	return Options{Table: "kv", Bucket: "values", Config: aws.Config{
		Region: "us-east-1", BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}}
}

func storeAt(endpoint string) *Store { return New(optionsAt(endpoint)) }

func putOf(e *store.Entry) store.Commit {
	return store.Commit{Now: func() int64 { return 1 }, Writes: []store.Write{{Address: store.Address{Key: "k"}, Action: store.Put, Entry: e}}}
}
