// Package deploy tests the template and the commands that deploy it. This file checks the settings
// that the emulator ignores, and needs no build tag.
package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/ringkv/ringkv/test/rig"
)

// template maps the dotted path of each scalar in template.yaml to its text. A short-form function
// is part of the path, as in "KVRole.Arn" at "Resources.KVFunction.Properties.Role.!GetAtt".
type template map[string]string

func readTemplate(t *testing.T) template {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "template.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	flat := template{}
	flat.add("", document.Content[0])
	return flat
}

func (flat template) add(path string, n *yaml.Node) {
	if strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") {
		path += "." + n.Tag
	}
	if n.Kind == yaml.ScalarNode {
		flat[path[1:]] = n.Value
	}
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			flat.add(fmt.Sprint(path, ".", i), child)
		} else if i%2 == 1 {
			flat.add(path+"."+n.Content[i-1].Value, child)
		}
	}
}

func (flat template) has(t *testing.T, prefix string, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := flat[prefix+"."+path]; got != value {
			t.Errorf("%s.%s is %q, want %q", prefix, path, got, value)
		}
	}
}

// within returns what lies below a path, with paths that start there.
func (flat template) within(prefix string) template {
	part := template{}
	for path, value := range flat {
		if rest, ok := strings.CutPrefix(path, prefix+"."); ok {
			part[rest] = value
		}
	}
	return part
}

// under returns, sorted, the values whose path holds part.
func (flat template) under(part string) (values []string) {
	for path, value := range flat {
		if strings.Contains(path, part) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func TestStorageIsRetained(t *testing.T) {
	for _, id := range []string{"Table", "Bucket"} {
		readTemplate(t).has(t, "Resources."+id, map[string]string{"DeletionPolicy": "Retain", "UpdateReplacePolicy": "Retain"})
	}
}

func TestTableExpiresItemsAndCanBeRestored(t *testing.T) {
	readTemplate(t).has(t, "Resources.Table.Properties", map[string]string{
		"BillingMode":                                                 "PAY_PER_REQUEST",
		"TimeToLiveSpecification.AttributeName":                       "ttl",
		"TimeToLiveSpecification.Enabled":                             "true",
		"PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled": "true",
	})
}

func TestBucketIsPrivateAndKeepsWhatARestoreNeeds(t *testing.T) {
	readTemplate(t).has(t, "Resources.Bucket.Properties", map[string]string{
		"PublicAccessBlockConfiguration.BlockPublicAcls":                                                  "true",
		"PublicAccessBlockConfiguration.BlockPublicPolicy":                                                "true",
		"PublicAccessBlockConfiguration.IgnorePublicAcls":                                                 "true",
		"PublicAccessBlockConfiguration.RestrictPublicBuckets":                                            "true",
		"BucketEncryption.ServerSideEncryptionConfiguration.0.ServerSideEncryptionByDefault.SSEAlgorithm": "AES256",
		"VersioningConfiguration.Status":                                                                  "Enabled",
		"LifecycleConfiguration.Rules.0.NoncurrentVersionExpiration.NoncurrentDays":                       "35",
		"LifecycleConfiguration.Rules.0.ExpirationInDays":                                                 "",
	})
}

func TestBucketTakesBrowsersOnlyFromTheConsoleAndCorsOrigins(t *testing.T) {
	readTemplate(t).has(t, "Resources.Bucket.Properties.CorsConfiguration.CorsRules", map[string]string{
		"0.AllowedOrigins.0.!Sub": "https://*.execute-api.${AWS::Region}.${AWS::URLSuffix}",
		"0.AllowedOrigins.1.!Sub": "https://*.lambda-url.${AWS::Region}.on.aws",
		"0.AllowedMethods.0":      "GET",
		"0.AllowedMethods.1":      "PUT",
		"1.!If.0":                 "HasCorsOrigins",
		"1.!If.1.AllowedOrigins.!Split.1.!Join.1.!Split.1.!Ref": "CorsOrigins",
		"1.!If.1.AllowedMethods.0":                              "GET",
		"1.!If.1.AllowedMethods.1":                              "PUT",
		"1.!If.2.!Ref":                                          "AWS::NoValue",
	})
}

func TestMemoryCreatesNoStorage(t *testing.T) {
	readTemplate(t).has(t, "Conditions", map[string]string{
		"UsesStorage.!Not.0.!Equals.0.!Ref": "Store",
		"UsesStorage.!Not.0.!Equals.1":      "memory",
		"CreatesStorage.!And.0.!Condition":  "UsesStorage",
	})
	readTemplate(t).has(t, "Resources", map[string]string{
		"Table.Condition": "CreatesStorage", "Bucket.Condition": "CreatesStorage", "MaintainSchedule.Condition": "UsesStorage",
	})
}

func TestRoleHasOnlyTheActionsThatTheCodeCalls(t *testing.T) {
	const logs = "logs:CreateLogStream logs:PutLogEvents"
	// By the condition under which a policy exists.
	want := map[string]map[string]string{
		"KVRole": {
			"": logs,
			"UsesStorage": `dynamodb:BatchGetItem dynamodb:BatchWriteItem dynamodb:ConditionCheckItem dynamodb:DeleteItem
				dynamodb:GetItem dynamodb:PutItem dynamodb:Query dynamodb:Scan dynamodb:UpdateItem
				s3:DeleteObject s3:GetObject s3:GetObjectVersion s3:ListBucket s3:PutObject`,
			"HasQueue": "sqs:DeleteMessage sqs:GetQueueAttributes sqs:ReceiveMessage",
			"HasStream": `kinesis:DescribeStream kinesis:DescribeStreamSummary kinesis:GetRecords kinesis:GetShardIterator
				kinesis:ListShards kinesis:ListStreams`,
			"HasFailureQueue": "sqs:SendMessage",
		},
		"ChangesRole": {
			"": "dynamodb:DescribeStream dynamodb:GetRecords dynamodb:GetShardIterator dynamodb:ListStreams events:PutEvents " + logs + " sqs:SendMessage",
		},
	}
	flat := readTemplate(t)
	for role, actions := range want {
		policies := flat.within("Resources." + role + ".Properties.Policies")
		for i := range len(actions) + 1 {
			policy := policies.within(fmt.Sprint(i))
			condition := policy["!If.0"]
			if got := policy.under(".Action"); !slices.Equal(got, strings.Fields(actions[condition])) {
				t.Errorf("%s allows %v under %q, want %v", role, got, condition, actions[condition])
			}
			delete(actions, condition)
		}
		if slices.Contains(policies.under(".Resource"), "*") || flat.under("ManagedPolicyArns") != nil {
			t.Errorf("%s reaches beyond the stack's own resources", role)
		}
	}
}

func TestFunctionURLIsOffAndOpensNoDirectInvocation(t *testing.T) {
	flat := readTemplate(t)
	flat.has(t, "Parameters", map[string]string{"EnableFunctionUrl.Default": "false"})
	flat.has(t, "Resources.KVUrlInvokePermission", map[string]string{"Condition": "HasFunctionUrl", "Properties.InvokedViaFunctionUrl": "true"})
}

func TestPagesCanReadTheGatewaysErrors(t *testing.T) {
	responses := readTemplate(t).within("Resources.Api.Properties.GatewayResponses")
	for _, kind := range []string{"THROTTLED", "DEFAULT_4XX", "DEFAULT_5XX"} {
		responses.has(t, kind, map[string]string{"ResponseParameters.Headers.Access-Control-Allow-Origin": "'*'"})
	}
	if body := responses["DEFAULT_5XX.ResponseTemplates.application/json"]; strings.Contains(body, `"code"`) {
		t.Errorf("a time-out would pass for the store's own error: %s", body)
	}
}

func TestEveryMethodReachesTheFunction(t *testing.T) {
	readTemplate(t).has(t, "Resources.KVFunction.Properties.Events", map[string]string{"Root.Properties.Method": "ANY", "Keys.Properties.Method": "ANY"})
}

func TestDefaultBurstSuitsEveryRegion(t *testing.T) {
	const lowestQuota = 1250
	if burst, err := strconv.Atoi(readTemplate(t)["Parameters.ThrottleBurst.Default"]); err != nil || burst > lowestQuota {
		t.Errorf("the burst is %d (%v)", burst, err)
	}
}

func TestPlatformLinesFollowTheAccessLog(t *testing.T) {
	flat := readTemplate(t)
	flat.has(t, "Parameters", map[string]string{"AccessLog.Default": "false"})
	flat.has(t, "Conditions.LogsAccess.!Equals", map[string]string{"0.!Ref": "AccessLog", "1": "true"})
	flat.has(t, "Resources.KVFunction.Properties.Environment.Variables", map[string]string{"KV_ACCESS_LOG.!Ref": "AccessLog"})
	for _, id := range []string{"KVFunction", "ChangesFunction"} {
		flat.has(t, "Resources."+id+".Properties.LoggingConfig.SystemLogLevel.!If", map[string]string{"0": "LogsAccess", "1": "INFO", "2": "WARN"})
	}
}

func TestGatewayThrottlesAndAlarmsWatch(t *testing.T) {
	flat := readTemplate(t)
	flat.has(t, "Resources.Api.Properties.MethodSettings.0", map[string]string{
		"ThrottlingRateLimit.!Ref": "ThrottleRate", "ThrottlingBurstLimit.!Ref": "ThrottleBurst",
	})
	want := strings.Fields(`ApproximateNumberOfMessagesVisible ApproximateNumberOfMessagesVisible Errors IteratorAge
		ReadThrottleEvents ServerErrors Throttles WriteThrottleEvents`)
	if got := flat.under("Alarm.Properties.MetricName"); !slices.Equal(got, want) {
		t.Errorf("alarms watch %v, want %v", got, want)
	}
}
