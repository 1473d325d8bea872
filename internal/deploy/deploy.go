// Package deploy drives the SAM CLI for make deploy and make local-dynamodb. It works in the
// repository's root. The deployed stack is the only record of its parameters. A deploy
// ends with warnings on concurrency and with ringkv check.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

const (
	hashParameter = "AdminTokenSha256"
	archParameter = "Architecture"
)

var stackName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,127}$`)

// Deployment is one run of make deploy.
type Deployment struct {
	AWS   aws.Config
	Stack string
	// Parameters are "Name=value" settings to change. The stack keeps the others.
	Parameters []string
	// NewToken replaces the admin token of a stack that has one.
	NewToken bool
	// OldTokens is "keep", to let the stack's tokens work beside a new one, "drop", to end all but the newest, or empty.
	OldTokens string
	// Token is the user's KV_TOKEN, which serves for the check if it is one of the stack's admin tokens.
	Token string
	// CheckURL, if set, is checked in place of the stack's own URLs. NoCheck leaves the check out.
	CheckURL string
	NoCheck  bool
	// TokenDir holds the admin tokens that this machine made.
	TokenDir string
	// Out gets the URL and a curl line; Progress gets all else.
	Out, Progress io.Writer

	// lendsCredentials is set if they took an MFA code.
	lendsCredentials bool
}

// Run builds and deploys. A new token is on disk before its hash leaves the machine, so no
// failure leaves a stack whose token is lost.
func (d Deployment) Run(ctx context.Context) error {
	if !stackName.MatchString(d.Stack) {
		return fmt.Errorf("STACK is %q: use letters, digits and hyphens, starting with a letter", d.Stack)
	}
	if d.AWS.Region == "" {
		return errors.New("no AWS region is set: set AWS_REGION, or run aws configure")
	}
	tmpl, err := readTemplate()
	if err != nil {
		return err
	}
	changes, err := tmpl.parse(d.Parameters)
	if err != nil {
		return err
	}
	_, ownHash := changes[hashParameter]
	if err := d.validateTokenWishes(ownHash); err != nil {
		return err
	}
	if err := d.validateCheckURL(); err != nil {
		return err
	}
	client := cloudformation.NewFromConfig(d.AWS)
	before, err := describe(ctx, client, d.Stack)
	if err != nil {
		return err
	}
	if err := before.updatable(d.AWS.Region); err != nil {
		return err
	}

	// CloudFormation keeps these two by itself, but the build depends on them.
	for _, name := range []string{archParameter, urlParameter} {
		changes[name] = cmp.Or(changes[name], before.parameters[name], tmpl.Parameters[name].Default)
	}
	hasURL := changes[urlParameter] == "true"
	if hasURL {
		if err := tmpl.checkFunctionURL(d.AWS.Region); err != nil {
			return err
		}
	}
	built, err := d.build(ctx, changes[archParameter], hasURL)
	if err != nil {
		return err
	}

	tokens := tokenFiles{dir: d.TokenDir, stack: d.Stack}
	if !ownHash {
		if err := d.changeTokens(changes, before.adminHashes(), tokens); err != nil {
			return err
		}
	}
	if err := d.sam(ctx, "deploy", changes, "--stack-name", d.Stack, "--template-file", built,
		"--resolve-s3", "--s3-prefix", d.Stack, "--capabilities", "CAPABILITY_IAM",
		"--no-confirm-changeset", "--no-fail-on-empty-changeset"); err != nil {
		return err
	}
	after, err := describe(ctx, client, d.Stack)
	if err != nil {
		return err
	}
	d.summarize(after, tokens)
	d.warnOfThrottles(ctx, after)
	return d.verify(ctx, after, tokens.find(after.adminHashes(), d.Token))
}

// build compiles the functions, and returns the path of the template to deploy.
func (d Deployment) build(ctx context.Context, architecture string, hasURL bool) (string, error) {
	// A folder of its own leaves alone what sam local runs, and what another stack deploys.
	// SAM also writes build.toml into the folder above, so that too is this stack's alone.
	folder := filepath.Join(".aws-sam", "stacks", d.Stack, "build")
	if err := d.sam(ctx, "build", map[string]string{archParameter: architecture}, "--no-cached", "--build-dir", folder); err != nil {
		return "", err
	}
	path := filepath.Join(folder, templateFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	fitted, err := fitTemplate(text, hasURL)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return path, os.WriteFile(path, fitted, 0o600)
}

func (d Deployment) validateTokenWishes(ownHash bool) error {
	switch {
	case !slices.Contains([]string{"", "keep", "drop"}, d.OldTokens):
		return fmt.Errorf("OLD_TOKEN is %q: use keep or drop", d.OldTokens)
	case ownHash && (d.NewToken || d.OldTokens != ""):
		return errors.New("give " + hashParameter + " without NEW_TOKEN and OLD_TOKEN: it can itself list several hashes")
	case d.OldTokens == "keep" && !d.NewToken:
		return errors.New("OLD_TOKEN=keep goes with NEW_TOKEN=1")
	}
	return nil
}

// changeTokens sets the hashes in changes, newest first, unless they stay as they are.
func (d Deployment) changeTokens(changes map[string]string, old []string, tokens tokenFiles) error {
	if !d.NewToken && len(old) > 0 {
		if d.OldTokens == "drop" {
			changes[hashParameter] = old[0]
		}
		return nil
	}
	hash, err := tokens.create()
	if err != nil {
		return fmt.Errorf("save the admin token: %w", err)
	}
	fmt.Fprintln(d.Progress, "Saved a new admin token in", tokens.path(hash))
	hashes := []string{hash}
	if d.OldTokens == "keep" {
		hashes = append(hashes, old...)
	}
	changes[hashParameter] = strings.Join(hashes, ",")
	return nil
}

// sam names an environment that samconfig.toml lacks. What sam deploy --guided saved there could
// otherwise lead to another account than the one just asked about, and replace its stack's token.
func (d Deployment) sam(ctx context.Context, command string, parameters map[string]string, flags ...string) error {
	args := append([]string{command, "--config-env", "make", "--region", d.AWS.Region}, flags...)
	args = append(args, "--parameter-overrides")
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		args = append(args, fmt.Sprintf("%s=%q", name, parameters[name]))
	}
	credentials, err := d.samCredentials(ctx)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sam", args...)
	cmd.Env = append(cmd.Environ(), credentials...)
	cmd.Stdout, cmd.Stderr = d.Progress, d.Progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("sam %s: %w", command, err)
	}
	return nil
}

func (d Deployment) summarize(s stack, tokens tokenFiles) {
	fmt.Fprintf(d.Out, "\nURL: %s\n", s.outputs["Url"])
	for _, o := range []struct{ label, name string }{{"Function URL", "FunctionUrl"}, {"Queue", "QueueUrl"}, {"Bus", "BusName"}} {
		if value := s.outputs[o.name]; value != "" {
			fmt.Fprintf(d.Out, "%s: %s\n", o.label, value)
		}
	}
	token := "$KV_TOKEN"
	if hash, _, _ := strings.Cut(s.parameters[hashParameter], ","); tokens.has(hash) {
		fmt.Fprintf(d.Out, "Admin token: %s\n", tokens.path(hash))
		token = "$(cat '" + strings.ReplaceAll(tokens.path(hash), "'", `'\''`) + "')"
	} else {
		fmt.Fprintf(d.Out, "The admin token is not on this machine. Put it in KV_TOKEN, or replace it: make deploy STACK=%s NEW_TOKEN=1\n", d.Stack)
	}
	if len(s.adminHashes()) > 1 {
		fmt.Fprintf(d.Out, "An older admin token still works. To end that: make deploy STACK=%s OLD_TOKEN=drop\n", d.Stack)
	}
	fmt.Fprintf(d.Out, "\ncurl -X PUT %s/my-key -H \"Authorization: Bearer %s\" -d 'hello world'\n", s.outputs["Url"], token)
}
