package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ringkv/ringkv/internal/base/sleep"
)

// poll calls ask, less and less often, until it is done or fails.
func poll(ctx context.Context, ask func() (done bool, err error)) error {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		if done, err := ask(); done || err != nil {
			return err
		}
		if err := sleep.For(ctx, pause); err != nil {
			return err
		}
	}
}

// follow starts an operation on a stack, and shows its events until it ends. Unless it ends
// in success, the error names the first resource that failed.
func (c stacks) follow(ctx context.Context, stackID string, success types.ResourceStatus, start func() error) error {
	earlier, err := c.client.DescribeStackEvents(ctx, &cloudformation.DescribeStackEventsInput{StackName: &stackID})
	if err != nil {
		return err
	}
	var seen string
	if len(earlier.StackEvents) > 0 {
		seen = aws.ToString(earlier.StackEvents[0].EventId)
	}
	if err := start(); err != nil {
		return err
	}

	var cause string
	var last types.StackEvent
	err = poll(ctx, func() (bool, error) {
		events, err := c.eventsAfter(ctx, stackID, seen)
		for _, last = range events {
			seen = aws.ToString(last.EventId)
			fmt.Fprintln(c.progress, eventLine(last))
			cause = cmp.Or(cause, failureIn(last))
			if endsOperation(last) {
				return true, nil
			}
		}
		return false, err
	})
	switch {
	case err != nil:
		return fmt.Errorf("CloudFormation carries on, so run the command again to see how it ends: %w", err)
	case last.ResourceStatus != success:
		return fmt.Errorf("%s (the stack is now %s)", cmp.Or(cause, "no resource gave a reason"), last.ResourceStatus)
	}
	return nil
}

// eventsAfter returns the events that came after the one with the given id, oldest first.
func (c stacks) eventsAfter(ctx context.Context, stackID, seen string) ([]types.StackEvent, error) {
	var events []types.StackEvent
	pages := cloudformation.NewDescribeStackEventsPaginator(c.client, &cloudformation.DescribeStackEventsInput{StackName: &stackID})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		old := slices.IndexFunc(page.StackEvents, func(e types.StackEvent) bool { return aws.ToString(e.EventId) == seen })
		if old >= 0 {
			events = append(events, page.StackEvents[:old]...)
			break
		}
		events = append(events, page.StackEvents...)
	}
	slices.Reverse(events)
	return events, nil
}

func eventLine(e types.StackEvent) string {
	return strings.TrimSpace(fmt.Sprintf("%s  %-24s %-20s %s", aws.ToTime(e.Timestamp).Local().Format(time.TimeOnly),
		aws.ToString(e.LogicalResourceId), e.ResourceStatus, aws.ToString(e.ResourceStatusReason)))
}

// failureIn returns what an event tells of a failure's cause, if anything. A resource that was
// cancelled because of another is no cause. A rollback's reason serves where no resource failed.
func failureIn(e types.StackEvent) string {
	status, reason := string(e.ResourceStatus), aws.ToString(e.ResourceStatusReason)
	failed := strings.HasSuffix(status, "_FAILED") || strings.HasSuffix(status, "ROLLBACK_IN_PROGRESS")
	if !failed || reason == "" || strings.HasSuffix(reason, " cancelled") {
		return ""
	}
	return fmt.Sprintf("%s (%s) failed: %s", aws.ToString(e.LogicalResourceId), aws.ToString(e.ResourceType), reason)
}

func endsOperation(e types.StackEvent) bool {
	ofStack := aws.ToString(e.ResourceType) == "AWS::CloudFormation::Stack"
	return ofStack && !inProgress(string(e.ResourceStatus))
}

func inProgress(status string) bool { return strings.HasSuffix(status, "_IN_PROGRESS") }
