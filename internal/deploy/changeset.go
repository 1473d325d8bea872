package deploy

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// apply creates or updates a stack, shows its events, and returns it as it then is.
func (c stacks) apply(ctx context.Context, before stack, template string, parameters []types.Parameter) (stack, error) {
	kind, success := types.ChangeSetTypeUpdate, types.ResourceStatusUpdateComplete
	if !before.exists() {
		kind, success = types.ChangeSetTypeCreate, types.ResourceStatusCreateComplete
	}
	name := aws.String("ringkv-" + rand.Text())
	created, err := c.client.CreateChangeSet(ctx, &cloudformation.CreateChangeSetInput{
		StackName:     &before.name,
		ChangeSetName: name,
		ChangeSetType: kind,
		ClientToken:   name,
		TemplateBody:  &template,
		Parameters:    parameters,
		Capabilities:  []types.Capability{types.CapabilityCapabilityIam},
	})
	if err != nil {
		return before, fmt.Errorf("plan the changes to %s: %w", before.name, err)
	}
	plan, err := c.awaitPlan(ctx, created.Id)
	if err != nil {
		return before, fmt.Errorf("plan the changes to %s: %w", before.name, err)
	}
	if plan.Status == types.ChangeSetStatusFailed {
		// Failed change sets would pile up to a quota. One that stays does no other harm.
		_, _ = c.client.DeleteChangeSet(ctx, &cloudformation.DeleteChangeSetInput{ChangeSetName: created.Id})
		reason := aws.ToString(plan.StatusReason)
		if !changesNothing(reason) {
			return before, fmt.Errorf("CloudFormation refused the changes to %s: %s", before.name, reason)
		}
		fmt.Fprintf(c.progress, "The stack %s is up to date.\n", before.name)
		return before, nil
	}
	err = c.follow(ctx, aws.ToString(created.StackId), success, func() error {
		_, err := c.client.ExecuteChangeSet(ctx, &cloudformation.ExecuteChangeSetInput{ChangeSetName: created.Id, ClientRequestToken: name})
		return err
	})
	if err != nil {
		return before, fmt.Errorf("deploy %s: %w", before.name, err)
	}
	return c.describe(ctx, before.name)
}

// awaitPlan returns a change set once CloudFormation has worked it out, or has failed to.
func (c stacks) awaitPlan(ctx context.Context, id *string) (plan *cloudformation.DescribeChangeSetOutput, err error) {
	err = poll(ctx, func() (bool, error) {
		plan, err = c.client.DescribeChangeSet(ctx, &cloudformation.DescribeChangeSetInput{ChangeSetName: id})
		if err != nil {
			return false, err
		}
		return plan.Status != types.ChangeSetStatusCreatePending && plan.Status != types.ChangeSetStatusCreateInProgress, nil
	})
	return plan, err
}

// changesNothing knows CloudFormation's two wordings: the second is for a template with a transform.
func changesNothing(reason string) bool {
	return strings.Contains(reason, "didn't contain changes") || strings.Contains(reason, "No updates are to be performed")
}
