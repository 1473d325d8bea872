package deploy

import (
	"bytes"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

// Lambda takes its code from a bucket, which must exist before the store's stack does. So each store
// has a second stack with only that bucket. CloudFormation names it, so nobody can take the name first.
const (
	codeStackPrefix = "ringkv-code-"
	codeOutput      = "RingkvCodeBucket"
	codeTemplate    = `Description: The functions' zips, for ringkv deploy. ringkv destroy removes them.
Resources:
  Code:
    Type: AWS::S3::Bucket
    Properties:
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
Outputs:
  ` + codeOutput + `:
    Value: !Ref Code
`
)

// codeStack returns the stack of the code bucket, which may not exist.
func (t Target) codeStack(ctx context.Context) (stack, error) {
	s, err := t.stacks().settled(ctx, codeStackPrefix+t.Stack)
	if err == nil && s.exists() && s.status != types.StackStatusRollbackComplete && s.outputs[codeOutput] == "" {
		return s, refusalf("ringkv needs the name %s for the stack that holds its code, and another stack has it", s.name)
	}
	return s, err
}

// codeBucket returns the name of the code bucket, which it makes if need be.
func (t Target) codeBucket(ctx context.Context) (string, error) {
	s, err := t.codeStack(ctx)
	if err != nil {
		return "", err
	}
	if err := s.checkUpdatable(t.Stack); err != nil {
		return "", err
	}
	if !s.exists() {
		s, err = t.stacks().apply(ctx, s, codeTemplate, nil)
	}
	return s.outputs[codeOutput], err
}

// upload puts the zips in the code bucket, and returns the parameters that point at them. A key is
// made from its zip's hash, so new code changes the stack, and a rollback still finds the old.
func (t Target) upload(ctx context.Context, zips map[bundle.Function][]byte) (map[string]string, error) {
	bucket, err := t.codeBucket(ctx)
	if err != nil {
		return nil, err
	}
	parameters := map[string]string{bucketParameter: bucket}
	for function, zip := range zips {
		key := function.Name + "-" + hashOf(string(zip)) + ".zip"
		if _, err := t.s3().PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(zip)}); err != nil {
			return nil, fmt.Errorf("upload the function %s: %w", function.Name, err)
		}
		parameters[keyParameter(function)] = key
	}
	return parameters, nil
}

// removeCode empties the code bucket and deletes its stack.
func (t Target) removeCode(ctx context.Context, code stack) error {
	bucket, client := code.outputs[codeOutput], t.s3()
	pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &bucket})
	for bucket != "" && pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("list the zips in %s: %w", bucket, err)
		}
		for _, zip := range page.Contents {
			if _, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: zip.Key}); err != nil {
				return fmt.Errorf("remove a zip from %s: %w", bucket, err)
			}
		}
	}
	return t.stacks().delete(ctx, code)
}

func (t Target) s3() *s3.Client {
	// An emulator has no host name for each bucket.
	return s3.NewFromConfig(t.AWS, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
}
