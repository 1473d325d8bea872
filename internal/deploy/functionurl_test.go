package deploy_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ringkv/ringkv/internal/deploy"
)

// deployedTemplate deploys with the parameters, and returns the template that CloudFormation was given.
func (a *account) deployedTemplate(region string, parameters ...string) string {
	a.t.Helper()
	a.says(deploy.Deployment{Target: deploy.Target{AWS: aws.Config{Region: region}}, Parameters: parameters, NoCheck: true}, "URL: ")
	return a.template
}

func TestADefaultDeployNamesNoFunctionURL(t *testing.T) {
	text := newAccount(t).deployedTemplate("eu-central-2")
	for _, gone := range []string{"AWS::Lambda::Url", "KVUrl", "HasFunctionUrl"} {
		if strings.Contains(text, gone) {
			t.Errorf("the template has %s", gone)
		}
	}
	for _, kept := range []string{"EnableFunctionUrl:", "Role: !GetAtt KVRole.Arn", `Default: "false"`} {
		if !strings.Contains(text, kept) {
			t.Errorf("the template lacks %s", kept)
		}
	}
}

func TestAnUpgradeKeepsTheFunctionURL(t *testing.T) {
	a := newAccount(t)
	const resource = "  KVUrl:\n    Type: AWS::Lambda::Url\n"
	if !strings.Contains(a.deployedTemplate("us-east-1", "EnableFunctionUrl=true"), resource) {
		t.Error("the URL was asked for, and left out")
	}
	if !strings.Contains(a.deployedTemplate("us-east-1"), resource) {
		t.Error("a deploy that did not mention the URL left it out")
	}
	if strings.Contains(a.deployedTemplate("us-east-1", "EnableFunctionUrl=false"), resource) {
		t.Error("the URL was switched off, and stayed")
	}
}

func TestAFunctionURLIsRefusedWhereLambdaHasNone(t *testing.T) {
	a := newAccount(t)
	for _, region := range []string{"ap-east-2", "eu-central-2", "us-gov-west-1"} {
		_, err := a.deploy(deploy.Deployment{Target: deploy.Target{AWS: aws.Config{Region: region}}, Parameters: []string{"EnableFunctionUrl=true"}})
		if err == nil || !strings.Contains(err.Error(), "no Function URLs in "+region) || a.changes > 0 {
			t.Errorf("in %s, got %v; want a refusal before anything changes", region, err)
		}
	}
}
