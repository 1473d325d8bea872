//go:build unix

package deploy

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

const localRegion = "us-east-1"

// Local runs sam local start-api on the dynamodb engine, against an emulator of its own.
type Local struct {
	// Env is the children's environment, less its AWS settings.
	Env []string
	// Flags go to sam local start-api.
	Flags []string
	// Out gets the token; Progress gets SAM's log.
	Out, Progress io.Writer
}

// Run serves until ctx ends, and then stops SAM and the emulator. The data goes with them.
func (l Local) Run(ctx context.Context) error {
	addr, containerHost, err := emulatorAddress(ctx)
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(addr)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	emulator := l.command(ctx, []string{
		"BIND_HOST=" + host, "GATEWAY_PORT=" + port, "AWS_ENDPOINT_URL=http://" + addr, "LOG_LEVEL=ERROR",
		"IOT_MTLS_ENABLED=0", "SFTP_ENABLED=0", "DOCKER_HOST=unix:///nonexistent",
	}, "ministack")
	if err := emulator.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = emulator.Wait() // It was interrupted, so its status says nothing.
	}()
	storage, err := createStorage(ctx, "http://"+addr)
	if err != nil {
		return fmt.Errorf("create the table in the emulator: %w", err)
	}

	token, hash := newToken()
	fmt.Fprintf(l.Out, "The emulator is at http://%s, with the table %s.\nexport KV_TOKEN=%s\n", addr, storage.outputs["Table"], token)
	err = l.command(ctx, []string{
		"KV_STORE=dynamodb", "KV_TABLE=" + storage.outputs["Table"], "KV_BUCKET=" + storage.outputs["Bucket"],
		"KV_ADMIN_TOKEN_SHA256=" + hash, "AWS_ENDPOINT_URL=http://" + net.JoinHostPort(containerHost, port),
	}, "sam", append([]string{"local", "start-api"}, l.Flags...)...).Run()
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("sam local: %w", err)
	}
	return nil
}

// command gives the child dummy credentials, and an interrupt when ctx ends.
func (l Local) command(ctx context.Context, settings []string, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.Concat(
		slices.DeleteFunc(slices.Clone(l.Env), func(v string) bool { return strings.HasPrefix(v, "AWS_") }),
		[]string{
			"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
			"AWS_REGION=" + localRegion, "AWS_DEFAULT_REGION=" + localRegion,
		}, settings)
	cmd.Stdout, cmd.Stderr = l.Progress, l.Progress
	// In a group of its own it misses the terminal's Ctrl-C. A second interrupt would cut short
	// SAM's removal of its containers.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	return cmd
}

// emulatorAddress returns a free address that containers can reach, and their name for its host.
// That is Docker's bridge where this machine has it. Docker Desktop instead forwards to loopback.
func emulatorAddress(ctx context.Context) (addr, containerHost string, err error) {
	out, err := exec.CommandContext(ctx, "docker", "network", "inspect", "bridge", "--format", "{{range .IPAM.Config}}{{.Subnet}} {{end}}").Output()
	if err != nil {
		return "", "", fmt.Errorf("find Docker's bridge network: %w", err)
	}
	own, err := net.InterfaceAddrs()
	if err != nil {
		return "", "", err
	}
	host, containerHost := "127.0.0.1", "host.docker.internal"
	for _, a := range own {
		ip, subnet, err := net.ParseCIDR(a.String())
		if err == nil && ip.To4() != nil && slices.Contains(strings.Fields(string(out)), subnet.String()) {
			host, containerHost = ip.String(), ip.String()
		}
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return "", "", err
	}
	return listener.Addr().String(), containerHost, listener.Close()
}

func createStorage(ctx context.Context, endpoint string) (stack, error) {
	tmpl, err := readTemplate(bundle.Source{Dir: "."})
	if err != nil {
		return stack{}, err
	}
	body, err := tmpl.storage()
	if err != nil {
		return stack{}, err
	}
	client := cloudformation.New(cloudformation.Options{
		Region:       localRegion,
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
		// The retries wait for the emulator to listen.
		Retryer: retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts, o.MaxBackoff = 30, time.Second }),
	})
	name := aws.String("ringkv-local")
	if _, err := client.CreateStack(ctx, &cloudformation.CreateStackInput{StackName: name, TemplateBody: &body}); err != nil {
		return stack{}, err
	}
	waiter := cloudformation.NewStackCreateCompleteWaiter(client, func(o *cloudformation.StackCreateCompleteWaiterOptions) {
		o.MinDelay, o.MaxDelay = 100*time.Millisecond, time.Second
	})
	if err := waiter.Wait(ctx, &cloudformation.DescribeStacksInput{StackName: name}, time.Minute); err != nil {
		return stack{}, err
	}
	return stacks{client: client}.describe(ctx, *name)
}
