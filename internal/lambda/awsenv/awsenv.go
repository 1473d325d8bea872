// Package awsenv configures AWS clients from a Lambda's variables. The SDK's own loader also
// looks in files and asks other services, which slows a cold start.
//
// awsenv.go reads the region and the credentials, and connection.go where the clients connect
// and whom they trust there.
package awsenv

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// SAMLocal reports whether the function runs under sam local.
func SAMLocal(get func(variable string) string) bool { return get("AWS_SAM_LOCAL") == "true" }

// Config takes each variable from get. Under sam local, which passes in the
// user's real credentials, it uses none of them and insists on an emulator.
func Config(get func(variable string) string) (aws.Config, error) {
	config := aws.Config{Region: get("AWS_REGION")}
	credentials := aws.Credentials{
		AccessKeyID:     get("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: get("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    get("AWS_SESSION_TOKEN"),
	}
	if SAMLocal(get) {
		if !isEmulator(get("AWS_ENDPOINT_URL")) {
			return config, errors.New("sam local never calls AWS: set AWS_ENDPOINT_URL to an emulator, or leave KV_STORE at auto")
		}
		credentials = aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}
	}
	if config.Region == "" || !credentials.HasKeys() {
		return config, errors.New("AWS_REGION, AWS_ACCESS_KEY_ID or AWS_SECRET_ACCESS_KEY is not set, as Lambda would")
	}
	config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil })
	err := errors.Join(setEndpoints(&config, get), setCABundle(&config, get))
	return config, err
}

func isEmulator(endpoint string) bool {
	u, err := url.Parse(strings.ToLower(endpoint))
	if err != nil || u.Host == "" {
		return false
	}
	host := strings.TrimSuffix(u.Hostname(), ".")
	return !strings.Contains(host, "amazonaws.") && !strings.HasSuffix(host, ".aws")
}
