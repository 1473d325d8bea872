// Package deploy is ringkv deploy, destroy and bundle, and make local-dynamodb.
//
// A deploy packages the template and the zips (packaged.go), uploads the zips (code.go), runs a change
// set (changeset.go) and follows its events (events.go). It ends with warnings on concurrency and
// with ringkv check. The deployed stack is the only record of its parameters and its version.
package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

const (
	hashParameter = "AdminTokenSha256"
	archParameter = "Architecture"
)

// Deployment is one run of ringkv deploy.
type Deployment struct {
	Target
	Bundle bundle.Bundle
	// Version is that of the bundle. AllowDowngrade lets it replace a newer one.
	Version        string
	AllowDowngrade bool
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
}

// Run deploys, and writes the URL and a curl line to d.Out. A new token is on disk before its hash
// leaves the machine, so no failure leaves a stack whose token is lost.
func (d Deployment) Run(ctx context.Context) error {
	tmpl, err := readTemplate(d.Bundle)
	if err != nil {
		return err
	}
	changes, err := tmpl.parse(d.Parameters)
	if err != nil {
		return err
	}
	_, ownHash := changes[hashParameter]
	if err := cmp.Or(d.validate(), d.validateTokenWishes(ownHash), d.validateCheckURL()); err != nil {
		return err
	}
	before, err := d.store(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(before.checkUpdatable(d.Stack), d.checkVersion(before)); err != nil {
		return err
	}

	p, err := d.packFor(ctx, before, tmpl, changes)
	if err != nil {
		return err
	}
	locations, err := d.upload(ctx, p.zips)
	if err != nil {
		return err
	}
	maps.Copy(changes, locations)
	tokens := tokenFiles{dir: d.TokenDir, stack: d.Stack}
	if !ownHash {
		if err := d.changeTokens(changes, before.adminHashes(), tokens); err != nil {
			return err
		}
	}
	after, err := d.stacks().apply(ctx, before, p.template, parameterList(tmpl, before, changes))
	if err != nil {
		return err
	}
	d.summarize(after, tokens)
	d.warnOfThrottles(ctx, after)
	return d.verify(ctx, after, tokens.find(after.adminHashes(), d.Token))
}

// packFor packages the bundle for the processor and the Function URL that the stack is to have.
func (d Deployment) packFor(ctx context.Context, before stack, tmpl template, changes map[string]string) (packaged, error) {
	shape := map[string]string{}
	for _, name := range []string{archParameter, urlParameter} {
		shape[name] = cmp.Or(changes[name], before.parameters[name], tmpl.Parameters[name].Default)
	}
	if shape[urlParameter] == "true" {
		if err := tmpl.checkFunctionURL(d.AWS.Region); err != nil {
			return packaged{}, err
		}
	}
	fmt.Fprintf(d.Progress, "Deploying ringkv %s for %s as the stack %s in %s.\n", d.Version, shape[archParameter], d.Stack, d.AWS.Region)
	return pack(ctx, d.Bundle, tmpl, d.Version, shape)
}

// parameterList gives CloudFormation the changes, and has it keep the stack's other parameters.
// Left unnamed, those would go back to their defaults.
func parameterList(tmpl template, before stack, changes map[string]string) (list []types.Parameter) {
	for name, value := range changes {
		list = append(list, types.Parameter{ParameterKey: &name, ParameterValue: &value})
	}
	for name := range before.parameters {
		_, declared := tmpl.Parameters[name]
		if _, changed := changes[name]; declared && !changed {
			list = append(list, types.Parameter{ParameterKey: &name, UsePreviousValue: aws.Bool(true)})
		}
	}
	return list
}

func (d Deployment) validateTokenWishes(ownHash bool) error {
	switch {
	case !slices.Contains([]string{"", "keep", "drop"}, d.OldTokens):
		return mistakef("--old-token is %q: use keep or drop", d.OldTokens)
	case ownHash && (d.NewToken || d.OldTokens != ""):
		return mistakef("give %s without --new-token and --old-token: it can itself list several hashes", hashParameter)
	case d.OldTokens == "keep" && !d.NewToken:
		return mistakef("--old-token keep goes with --new-token")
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
		fmt.Fprintln(d.Out, "The admin token is not on this machine. Put it in KV_TOKEN, or deploy again with --new-token (to make deploy, NEW_TOKEN=1).")
	}
	if len(s.adminHashes()) > 1 {
		fmt.Fprintln(d.Out, "An older admin token still works. To end that, deploy again with --old-token drop (to make deploy, OLD_TOKEN=drop).")
	}
	fmt.Fprintf(d.Out, "\ncurl -X PUT %s/my-key -H \"Authorization: Bearer %s\" -d 'hello world'\n", s.outputs["Url"], token)
}
