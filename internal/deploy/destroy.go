package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// ErrNoStack means that there was nothing to destroy.
var ErrNoStack = errors.New("no such stack")

// Destroy deletes the stack and its code, once confirm has returned nil. The table and the bucket stay.
// It tells their names first, since nothing records them afterwards.
func (t Target) Destroy(ctx context.Context, confirm func() error) error {
	if err := t.validate(); err != nil {
		return err
	}
	store, err := t.store(ctx)
	if err != nil {
		return err
	}
	code, err := t.codeStack(ctx)
	if err != nil {
		return err
	}
	if !store.exists() && !code.exists() {
		return fmt.Errorf("%w: %s in %s", ErrNoStack, t.Stack, t.AWS.Region)
	}
	if err := confirm(); err != nil {
		return err
	}
	if store.exists() {
		if err := t.tellWhatIsKept(ctx, store); err != nil {
			return err
		}
		if err := t.stacks().delete(ctx, store); err != nil {
			return err
		}
	}
	if code.exists() {
		return t.removeCode(ctx, code)
	}
	return nil
}

func (t Target) tellWhatIsKept(ctx context.Context, s stack) error {
	// The outputs would not do: a first deploy that failed has none, but may have made the table.
	reply, err := t.stacks().client.DescribeStackResources(ctx, &cloudformation.DescribeStackResourcesInput{StackName: &s.id})
	if err != nil {
		return fmt.Errorf("list the resources of %s: %w", s.name, err)
	}
	names := map[string]string{"Table": s.parameters["ExistingTable"], "Bucket": s.parameters["ExistingBucket"]}
	for _, r := range reply.StackResources {
		names[aws.ToString(r.LogicalResourceId)] = aws.ToString(r.PhysicalResourceId)
	}
	table, bucket := names["Table"], names["Bucket"]
	if table == "" && bucket == "" {
		return nil
	}
	fmt.Fprintln(t.Out, "The data is kept, and AWS still bills for its storage.")
	if table != "" && bucket != "" {
		fmt.Fprintf(t.Out, "To use it again:\n  ringkv deploy --region %s --stack %s 'Nodes=%s' ExistingTable=%s ExistingBucket=%s\n",
			t.AWS.Region, s.name, s.parameters["Nodes"], table, bucket)
	}
	fmt.Fprintln(t.Out, "To remove it for good:")
	if table != "" {
		fmt.Fprintf(t.Out, "  aws dynamodb delete-table --region %s --table-name %s\n", t.AWS.Region, table)
	}
	if bucket != "" {
		fmt.Fprintf(t.Out, "  In the S3 console, which also removes old versions, empty and delete the bucket %s\n", bucket)
	}
	return nil
}
