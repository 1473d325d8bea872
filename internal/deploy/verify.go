package deploy

import (
	"context"
	"fmt"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/internal/cli/check"
)

// settlingTime is how long a front may refuse requests after CloudFormation has called it ready.
const settlingTime = 30 * time.Second

func (d Deployment) validateCheckURL() error {
	if _, err := client.New(d.CheckURL, client.Options{}); d.CheckURL != "" && err != nil {
		return mistakef("--check-url: %w", err)
	}
	return nil
}

// verify runs ringkv check on each front of the deployed stack, or says why it cannot.
func (d Deployment) verify(ctx context.Context, s stack, token string) error {
	urls := []string{s.outputs["Url"]}
	if url := s.outputs["FunctionUrl"]; url != "" {
		urls = append(urls, url)
	}
	switch {
	case d.NoCheck:
		return nil
	case token == "":
		fmt.Fprintln(d.Progress, "\nThe stack was not checked, for lack of its admin token. With a token in KV_TOKEN, run: ringkv check --url", urls[0])
		return nil
	case d.CheckURL != "":
		urls = []string{d.CheckURL}
	case d.AWS.BaseEndpoint != nil:
		// The outputs name hosts of the real AWS, which must not get the token.
		fmt.Fprintln(d.Progress, "\nThe stack was not checked: with AWS_ENDPOINT_URL set, its Url may not be where it answers. Give --check-url (to make deploy, CHECK_URL).")
		return nil
	}
	for _, url := range urls {
		fmt.Fprintf(d.Progress, "\nChecking %s\n", url)
		awaitHealth(ctx, url)
		if err := (check.Check{URL: url, Token: token}).Run(ctx, func(r check.Result) { fmt.Fprintln(d.Progress, r) }); err != nil {
			return fmt.Errorf("the stack is deployed, but %w", err)
		}
	}
	return nil
}

// awaitHealth leaves it to the check to tell why a front never answered.
func awaitHealth(ctx context.Context, url string) {
	ctx, cancel := context.WithTimeout(ctx, settlingTime)
	defer cancel()
	c, err := client.New(url, client.Options{Attempts: 1})
	for err == nil && ctx.Err() == nil {
		if _, err := c.Health(ctx); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}
