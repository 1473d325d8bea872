//go:build deploy

package deploy

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// The topic and the stream that a user already has.
const sourcesTemplate = `{"Resources":{
	"Topic":{"Type":"AWS::SNS::Topic","Properties":{"TopicName":"commands"}},
	"Stream":{"Type":"AWS::Kinesis::Stream","Properties":{"Name":"commands","ShardCount":1}}}}`

// A consumer of all that ringkv publishes on a bus.
const watcherTemplate = `{"Resources":{
	"Queue":{"Type":"AWS::SQS::Queue"},
	"Policy":{"Type":"AWS::SQS::QueuePolicy","Properties":{"Queues":[{"Ref":"Queue"}],"PolicyDocument":{"Statement":[
		{"Effect":"Allow","Principal":{"Service":"events.amazonaws.com"},"Action":"sqs:SendMessage","Resource":{"Fn::GetAtt":["Queue","Arn"]}}]}}},
	"Rule":{"Type":"AWS::Events::Rule","Properties":{"EventBusName":%q,"EventPattern":{"source":["ringkv"]},
		"Targets":[{"Id":"watch","Arn":{"Fn::GetAtt":["Queue","Arn"]}}]}}}}`

func TestMessagesChangeKeysAndChangesComeOut(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.CreateStack(t, "sources", sourcesTemplate)
	topic, stream := a.Resource(t, "sources", "Topic"), "arn:aws:kinesis:us-east-1:000000000000:stream/commands"
	d := a.deploy(t, "test-events", "PARAMS=CommandQueue=standard EnableChangeEvents=true CommandTopicArn="+topic+" CommandStreamArn="+stream)
	// The emulator passes a Number parameter on as text, at which its own poller then fails.
	mapping := "/2015-03-31/event-source-mappings/" + a.Resource(t, "test-events", "QueueMapping")
	var queue struct {
		ScalingConfig struct{ MaximumConcurrency json.Number }
	}
	if decode(t, a.Call(t, 200, "lambda", "GET", mapping, ""), &queue); queue.ScalingConfig.MaximumConcurrency != "5" {
		t.Errorf("the queue may take %q containers", queue.ScalingConfig.MaximumConcurrency)
	}
	a.Call(t, 200, "lambda", "PUT", mapping, `{"ScalingConfig":{"MaximumConcurrency":5}}`)
	a.CreateStack(t, "watcher", fmt.Sprintf(watcherTemplate, d.outputs["BusName"]))
	watcher := a.Resource(t, "watcher", "Queue")
	bus := eventbridge.NewFromConfig(rig.AWSConfig(a.URL))

	sources := map[string]func(message string){
		"queue": func(message string) {
			a.Call(t, 200, "sqs", "POST", "AmazonSQS.SendMessage", fmt.Sprintf(`{"QueueUrl":%q,"MessageBody":%q}`, d.outputs["QueueUrl"], message))
		},
		"topic": func(message string) {
			a.Call(t, 200, "sns", "POST", "/?"+url.Values{"Action": {"Publish"}, "TopicArn": {topic}, "Message": {message}}.Encode(), "")
		},
		"bus": func(message string) {
			must(bus.PutEvents(t.Context(), &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{{
				EventBusName: aws.String(d.outputs["BusName"]), Source: aws.String("shop"), DetailType: aws.String("ringkv Command"), Detail: &message,
			}}}))(t)
		},
		"stream": func(message string) {
			a.Call(t, 200, "kinesis", "POST", "Kinesis_20131202.PutRecord",
				fmt.Sprintf(`{"StreamName":"commands","PartitionKey":"one","Data":%q}`, base64.StdEncoding.EncodeToString([]byte(message))))
		},
	}
	for name, send := range sources {
		send(fmt.Sprintf(`{"op":"put","key":%q,"value":"from the %s"}`, name, name))
	}

	// Each message also wrote a receipt, and the first the catalog. Neither may show.
	pending := maps.Clone(sources)
	a.Await(t, "a change event for each source's key", func() bool {
		for _, body := range a.receive(t, watcher) {
			var event struct {
				Type      string `json:"detail-type"`
				Resources []string
				Detail    struct{ Key string }
			}
			decode(t, []byte(body), &event)
			table := "arn:aws:dynamodb:us-east-1:000000000000:table/" + d.outputs["TableName"]
			if event.Type != "Key Changed" || !slices.Equal(event.Resources, []string{table}) || sources[event.Detail.Key] == nil {
				t.Errorf("the bus carried %s", body)
			}
			delete(pending, event.Detail.Key)
		}
		return len(pending) == 0
	})
	for name := range sources {
		d.mentions(t, "GET", "/"+name, "from the "+name)
	}

	// The emulator's bus and topic drop a failed invocation, so the test makes the asynchronous one that they would.
	invoke := must(http.NewRequestWithContext(t.Context(), "POST", a.URL+"/2015-03-31/functions/"+d.outputs["FunctionName"]+"/invocations",
		strings.NewReader(`{"id":"1","source":"shop","detail-type":"ringkv Command","detail":{"op":"misspelt"}}`)))(t)
	invoke.Header.Set("X-Amz-Invocation-Type", "Event")
	a.SignAndSend(t, invoke, "lambda", 202)
	a.Await(t, "the bad command in the failure queue", func() bool {
		failures := a.receive(t, d.outputs["FailureQueueUrl"])
		for _, body := range failures {
			if !strings.Contains(body, "misspelt") {
				t.Errorf("the failure queue holds %s", body)
			}
		}
		return len(failures) > 0
	})

	// The watcher's rule is a user's own, which would keep the bus from being deleted.
	rules := func() (descriptions []string) {
		for _, rule := range must(bus.ListRules(t.Context(), &eventbridge.ListRulesInput{EventBusName: aws.String(d.outputs["BusName"])}))(t).Rules {
			descriptions = append(descriptions, aws.ToString(rule.Description))
		}
		return descriptions
	}
	before := rules()
	teardown := a.command(t, "sh", "-ec", `aws() { "$RINGKV_AWS_CLI" "$@"; }; `+manual.BlockWith(t, "docs/running/deploy.md", "delete-rule"))
	teardown.Env = append(teardown.Env, "RINGKV_AWS_CLI="+os.Getenv("RINGKV_AWS_CLI"), "BUS="+d.outputs["BusName"])
	if out, err := teardown.CombinedOutput(); err != nil || len(before) != 2 || !slices.Equal(rules(), []string{"Runs ringkv commands"}) {
		t.Fatalf("of the rules %q, the documented commands left %q (%v):\n%s", before, rules(), err, out)
	}
	a.run(t, "make", "destroy", "STACK=test-events", "ARGS=--yes")
	if _, err := bus.DescribeEventBus(t.Context(), &eventbridge.DescribeEventBusInput{Name: aws.String(d.outputs["BusName"])}); err == nil {
		t.Error("the bus outlived its stack")
	}
}

// receive waits up to a second for a queue's messages, and hides them for the rest of the test.
func (a account) receive(t *testing.T, queue string) (bodies []string) {
	t.Helper()
	var reply struct{ Messages []struct{ Body string } }
	decode(t, a.Call(t, 200, "sqs", "POST", "AmazonSQS.ReceiveMessage",
		fmt.Sprintf(`{"QueueUrl":%q,"MaxNumberOfMessages":10,"WaitTimeSeconds":1,"VisibilityTimeout":3600}`, queue)), &reply)
	for _, m := range reply.Messages {
		bodies = append(bodies, m.Body)
	}
	return bodies
}
