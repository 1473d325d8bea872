package awsenv_test

import (
	"encoding/pem"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/ringkv/ringkv/internal/lambda/awsenv"
	"github.com/ringkv/ringkv/store/dynamo"
)

func inLambda(more map[string]string) (aws.Config, error) {
	variables := map[string]string{"AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
	maps.Copy(variables, more)
	return awsenv.Config(func(name string) string { return variables[name] })
}

// A hostRecorder notes where a request would go, and sends nothing.
type hostRecorder struct{ host string }

func (h *hostRecorder) Do(r *http.Request) (*http.Response, error) {
	h.host = r.URL.Host
	return nil, errors.New("not sent")
}

func TestVariablesChooseTheEndpoint(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL_DYNAMODB", "") // the SDK asks for a service's endpoint only if this is present
	for _, c := range []struct{ variable, value, host string }{
		{"AWS_USE_FIPS_ENDPOINT", "false", "dynamodb.us-east-1.amazonaws.com"},
		{"AWS_USE_FIPS_ENDPOINT", "True", "dynamodb-fips.us-east-1.amazonaws.com"},
		{"AWS_USE_DUALSTACK_ENDPOINT", "true", "dynamodb.us-east-1.api.aws"},
		{"AWS_ENDPOINT_URL_DYNAMODB", "http://127.0.0.1:9", "127.0.0.1:9"},
	} {
		settings, err := inLambda(map[string]string{c.variable: c.value})
		if err != nil {
			t.Fatal(err)
		}
		recorder := &hostRecorder{}
		settings.HTTPClient = recorder
		settings.RetryMaxAttempts = 1
		_, err = dynamodb.NewFromConfig(settings).ListTables(t.Context(), nil)
		if recorder.host != c.host {
			t.Errorf("%s=%s leads to %q, want %q (%v)", c.variable, c.value, recorder.host, c.host, err)
		}
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for variable, value := range map[string]string{"AWS_USE_FIPS_ENDPOINT": "yes", "AWS_CA_BUNDLE": os.DevNull} {
		if _, err := inLambda(map[string]string{variable: value}); err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s=%s gives %v", variable, value, err)
		}
	}
}

// serve takes its settings from the SDK's loader, and the Lambda from Config.
func TestTheEngineTrustsTheCABundle(t *testing.T) {
	table := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	defer table.Close()
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: table.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{bundle, ""} {
		variables := map[string]string{
			"AWS_CA_BUNDLE": file, "AWS_ENDPOINT_URL": table.URL, "AWS_EC2_METADATA_DISABLED": "true",
			"AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		}
		for name, value := range variables {
			t.Setenv(name, value)
		}
		forServe, serveErr := config.LoadDefaultConfig(t.Context())
		forLambda, lambdaErr := inLambda(variables)
		if err := errors.Join(serveErr, lambdaErr); err != nil {
			t.Fatal(err)
		}
		for front, settings := range map[string]aws.Config{"serve": forServe, "Lambda": forLambda} {
			_, err := dynamo.New(dynamo.Options{Config: settings, Table: "kv"}).Empty(t.Context())
			if (err == nil) != (file != "") {
				t.Errorf("%s with AWS_CA_BUNDLE=%q: got %v", front, file, err)
			}
		}
	}
}
