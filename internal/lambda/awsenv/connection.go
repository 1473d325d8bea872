package awsenv

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

// endpoints is a source of settings, which each of the SDK's clients asks by these methods' names.
type endpoints struct {
	fips, dualStack bool
	get             func(variable string) string
}

func (e endpoints) GetUseFIPSEndpoint(context.Context) (state aws.FIPSEndpointState, found bool, err error) {
	return aws.FIPSEndpointStateEnabled, e.fips, nil
}

func (e endpoints) GetUseDualStackEndpoint(context.Context) (state aws.DualStackEndpointState, found bool, err error) {
	return aws.DualStackEndpointStateEnabled, e.dualStack, nil
}

func (e endpoints) GetServiceBaseEndpoint(_ context.Context, service string) (url string, found bool, err error) {
	url = e.get("AWS_ENDPOINT_URL_" + strings.ToUpper(service))
	return url, url != "", nil
}

func setEndpoints(config *aws.Config, get func(string) string) error {
	if url := get("AWS_ENDPOINT_URL"); url != "" {
		config.BaseEndpoint = &url
	}
	if SAMLocal(get) { // nothing may lead away from the emulator
		return nil
	}
	fips, fipsErr := isTrue(get, "AWS_USE_FIPS_ENDPOINT")
	dualStack, dualStackErr := isTrue(get, "AWS_USE_DUALSTACK_ENDPOINT")
	config.ConfigSources = []any{endpoints{fips: fips, dualStack: dualStack, get: get}}
	return errors.Join(fipsErr, dualStackErr)
}

func isTrue(get func(string) string, variable string) (bool, error) {
	switch strings.ToLower(get(variable)) {
	case "true":
		return true, nil
	case "false", "":
		return false, nil
	}
	return false, fmt.Errorf("%s is %q; expected true or false", variable, get(variable))
}

// setCABundle makes the certificates in AWS_CA_BUNDLE the only roots, as the SDK's loader does.
func setCABundle(config *aws.Config, get func(string) string) error {
	file := get("AWS_CA_BUNDLE")
	if file == "" {
		return nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("AWS_CA_BUNDLE: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return fmt.Errorf("AWS_CA_BUNDLE: %s holds no certificate in PEM", file)
	}
	config.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.TLSClientConfig.RootCAs = roots
	})
	return nil
}
