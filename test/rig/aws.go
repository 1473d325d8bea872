package rig

import (
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// AWSConfig sends every client to endpoint with dummy credentials. It reads no environment.
func AWSConfig(endpoint string) aws.Config {
	return aws.Config{
		Region:       "us-east-1",
		BaseEndpoint: &endpoint,
		HTTPClient:   plainBodies{},
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
}

// transport keeps a connection for each of many racing clients, where the default keeps two.
var transport = &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: 10 * time.Second}

// plainBodies hides a request body's WriteTo, which fails once the SDK has closed it. After a
// quick reply net/http would drop the connection for that, and the SDK would repeat the call.
type plainBodies struct{}

func (plainBodies) Do(r *http.Request) (*http.Response, error) {
	if r.ContentLength != 0 {
		r.Body = struct{ io.ReadCloser }{r.Body}
	}
	return transport.RoundTrip(r)
}
