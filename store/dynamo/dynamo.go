// Package dynamo is the engine that keeps entries in a DynamoDB table, one
// partition key per shard, and values above 32 KiB in an S3 bucket.
//
// The table has the string keys "pk" and "sk", and its TTL attribute is "ttl".
//
// item.go and condition.go write entries and conditions in DynamoDB's terms.
// read.go, scan.go, commit.go, loose.go and update.go choose the calls to the table. A commit's
// large values go first (offload.go) to the bucket (bucket.go, stream.go). Each call
// that could be sent again goes through send.go, which alone decides whether it may
// be, and all use the connections of transport.go. When a write gets no reply, doubt.go
// looks for proof that it applied.
//
// Each byte of a key is one code point of the sort key. That keeps order and prefixes for any bytes, and is
// why keys stop at 512 bytes: a sort key holds 1,024 bytes of UTF-8.
package dynamo

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/ringkv/ringkv/store"
)

// Options configure a Store.
type Options struct {
	// Config gives region, credentials and endpoint. Its retryer is not used, since the
	// SDK's retries could apply a write twice. Of its HTTP client only the CA bundle is.
	Config        aws.Config
	Table, Bucket string
	// RootsFile, if set, names a PEM file of root certificates to trust beside the
	// system's. A CA bundle in Config takes the place of both.
	RootsFile string
}

// A Store is a store.Store, a store.Updater, a store.Streamer and a store.Uploader.
type Store struct {
	store.Offloading
	db    *dynamodb.Client
	table *string
}

// New returns a store on an existing table and bucket. It makes no call.
func New(options Options) *Store {
	config := options.Config
	config.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	config.RetryMaxAttempts = 0
	config.HTTPClient = newTransport(options)
	// Only the SDK's loader turns S3's checksums on, and a Config may be built by hand.
	config.RequestChecksumCalculation = cmp.Or(config.RequestChecksumCalculation, aws.RequestChecksumCalculationWhenSupported)
	config.ResponseChecksumValidation = cmp.Or(config.ResponseChecksumValidation, aws.ResponseChecksumValidationWhenSupported)
	return &Store{
		Offloading: store.Offloading{ObjectStore: newBucket(config, options.Bucket), Root: options.Table},
		db:         dynamodb.NewFromConfig(config),
		table:      &options.Table,
	}
}

// Traits implements store.Store.
func (s *Store) Traits() store.Traits {
	return store.Traits{Name: "dynamodb", Shared: true, MaxInline: inlineLimit, LooseBatch: maxBatch}
}
