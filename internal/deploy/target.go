package deploy

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// sessionLength is the longest that every role allows. The SDK's 15 minutes could end before the deploy.
const sessionLength = time.Hour

// stackName leaves room for codeStackPrefix in CloudFormation's 128 characters.
var stackName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,115}$`)

// A Target is the stack that a command works on, and where the command reports.
type Target struct {
	AWS   aws.Config
	Stack string
	// Out gets the result; Progress gets all else.
	Out, Progress io.Writer
}

// SignIn sets t.AWS from the user's AWS settings, or from the profile and region if they are not empty.
// If the profile has an mfa_serial, the first call to AWS asks for the code on t.Progress and reads it from answers.
func (t *Target) SignIn(ctx context.Context, profile, region string, answers io.Reader) (err error) {
	askForCode := config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
		o.TokenProvider = func() (code string, err error) {
			fmt.Fprintf(t.Progress, "MFA code for %s: ", *o.SerialNumber)
			if _, err := fmt.Fscanln(answers, &code); err != nil {
				return "", fmt.Errorf("the profile needs an MFA code, and none was typed: %w", err)
			}
			return code, nil
		}
		if o.Duration == 0 {
			o.Duration = sessionLength
		}
	})
	t.AWS, err = config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile), config.WithRegion(region), askForCode)
	return err
}

func (t Target) validate() error {
	if !stackName.MatchString(t.Stack) {
		return mistakef("the stack's name is %q: use up to 116 letters, digits and hyphens, starting with a letter", t.Stack)
	}
	if t.AWS.Region == "" {
		return mistakef("no AWS region is set: give --region, set AWS_REGION, or run aws configure")
	}
	return nil
}

func (t Target) stacks() stacks {
	return stacks{client: cloudformation.NewFromConfig(t.AWS), progress: t.Progress}
}
