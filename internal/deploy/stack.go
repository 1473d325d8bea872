package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
)

// stacks drives CloudFormation, and shows its events on progress.
type stacks struct {
	client   *cloudformation.Client
	progress io.Writer
}

// stack is what CloudFormation knows of a stack.
type stack struct {
	name, id string
	// parent is the id of the stack that it is nested in, if any.
	parent              string
	status              types.StackStatus
	parameters, outputs map[string]string
}

func (s stack) exists() bool { return s.status != "" }

// describe never takes a failure for absence, which would replace a working token.
func (c stacks) describe(ctx context.Context, name string) (stack, error) {
	s := stack{name: name, parameters: map[string]string{}, outputs: map[string]string{}}
	reply, err := c.client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if refusal, ok := errors.AsType[smithy.APIError](err); ok &&
		refusal.ErrorCode() == "ValidationError" && strings.Contains(refusal.ErrorMessage(), "does not exist") {
		return s, nil
	}
	if err != nil {
		return s, fmt.Errorf("look up the stack %s (check your AWS credentials): %w", name, err)
	}
	for _, found := range reply.Stacks {
		// A stack in review is only the name of a change set that was never run.
		if found.StackStatus == types.StackStatusReviewInProgress || found.StackStatus == types.StackStatusDeleteComplete {
			continue
		}
		s.id = aws.ToString(found.StackId)
		s.parent = aws.ToString(found.ParentId)
		s.status = found.StackStatus
		for _, p := range found.Parameters {
			s.parameters[aws.ToString(p.ParameterKey)] = aws.ToString(p.ParameterValue)
		}
		for _, o := range found.Outputs {
			s.outputs[aws.ToString(o.OutputKey)] = aws.ToString(o.OutputValue)
		}
	}
	return s, nil
}

// settled is describe, after waiting for an operation in progress, such as that of an interrupted deploy.
func (c stacks) settled(ctx context.Context, name string) (s stack, err error) {
	var told bool
	err = poll(ctx, func() (bool, error) {
		s, err = c.describe(ctx, name)
		busy := inProgress(string(s.status))
		if busy && !told {
			fmt.Fprintf(c.progress, "Waiting for the stack %s, which is %s.\n", name, s.status)
			told = true
		}
		return !busy, err
	})
	return s, err
}

func (c stacks) delete(ctx context.Context, s stack) error {
	err := c.follow(ctx, s.id, types.ResourceStatusDeleteComplete, func() error {
		_, err := c.client.DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: &s.id})
		return err
	})
	if err != nil {
		return fmt.Errorf("delete %s: %w", s.name, err)
	}
	return nil
}

// store returns the target's stack, which may not exist. It refuses one that is not ringkv's to change.
func (t Target) store(ctx context.Context) (stack, error) {
	s, err := t.stacks().settled(ctx, t.Stack)
	_, ours := s.parameters[hashParameter]
	switch {
	case err != nil || !s.exists():
		return s, err
	case !ours:
		return s, refusalf("the stack %s is not ringkv's, and its resources would be deleted: choose another name", s.name)
	case s.parent != "":
		return s, refusalf("the stack %s is part of %s: change it there, as with cdk deploy", s.name, s.parent)
	}
	return s, nil
}

// adminHashes returns those of the stack's admin tokens, newest first.
func (s stack) adminHashes() []string {
	return strings.FieldsFunc(strings.ToLower(s.parameters[hashParameter]), func(r rune) bool { return r == ',' })
}

// checkUpdatable refuses a stack, of the named store, whose creation was rolled back.
func (s stack) checkUpdatable(store string) error {
	if s.status == types.StackStatusRollbackComplete {
		return refusalf("the first deploy of %s failed, and CloudFormation cannot update it. Run: ringkv destroy --stack %s", s.name, store)
	}
	return nil
}
