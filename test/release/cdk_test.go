//go:build release

package release_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/emulated"
	"github.com/ringkv/ringkv/test/rig"
)

const assetBucket = "cdk-hnb659fds-assets-000000000000-us-east-1"

// bootstrap is as much of cdk bootstrap as a template needs.
const bootstrap = `{"Resources":{
	"Assets":{"Type":"AWS::S3::Bucket","Properties":{"BucketName":"` + assetBucket + `"}},
	"Version":{"Type":"AWS::SSM::Parameter","Properties":{"Name":"/cdk-bootstrap/hnb659fds/version","Type":"String","Value":"30"}}}}`

// samTransform applies AWS's own translator to a template. The emulator does so only for a stack that is not nested.
const samTransform = `
import json, sys, types
from samtranslator.translator.transform import transform
from samtranslator.yaml_helper import yaml_parse
json.dump(transform(yaml_parse(open(sys.argv[1]).read()), {}, types.SimpleNamespace(load=dict)), sys.stdout)`

const otherUses = `
import { App } from "aws-cdk-lib/core";
import { RingKVStack } from "ringkv-server/cdk";
const app = new App();
new RingKVStack(app, "Alone", { adminTokenSha256: "a".repeat(64) });
console.log(app.synth().stacks.length, "stack");
try {
  new RingKVStack(new App(), "Wrong", { adminTokenSha256: "the-token-itself" });
} catch (error) {
  console.log(error.message);
}`

// deploysWithTheCDK synthesizes the manual's application, and does with the result what cdk deploy would.
func (u user) deploysWithTheCDK(t *testing.T) {
	const token = "the-admin-token"
	out := t.TempDir()
	u.save(t, "app.mjs", "docs/running/cdk.md", "new RingKVStack")
	u.with("CDK_OUTDIR="+out, fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(token)))).sh(t, "node app.mjs")

	var assets struct {
		Files map[string]struct {
			Source       struct{ Path string }
			Destinations map[string]struct{ ObjectKey string }
		}
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(out, "Shop.assets.json"))), &assets); err != nil {
		t.Fatal(err)
	}
	account := emulated.Start(t)
	account.CreateStack(t, "CDKToolkit", bootstrap)
	for _, asset := range assets.Files {
		path := filepath.Join(out, asset.Source.Path)
		content := read(t, path)
		if filepath.Ext(path) == ".yaml" {
			content = run(t, "", rig.Env(), filepath.Join(rig.Root(t), ".tools/ministack/bin/python"), "-c", samTransform, path)
		}
		for _, destination := range asset.Destinations {
			account.Call(t, 200, "s3", "PUT", "/"+assetBucket+"/"+destination.ObjectKey, content)
		}
	}
	template := read(t, filepath.Join(out, "Shop.template.json"))
	account.CreateStack(t, "Shop", template)

	var synthesized struct {
		Resources map[string]struct{ Type string }
	}
	if err := json.Unmarshal([]byte(template), &synthesized); err != nil {
		t.Fatal(err)
	}
	ids := map[string]string{}
	for id, resource := range synthesized.Resources {
		ids[resource.Type] = account.Resource(t, "Shop", id)
	}
	store := account.OpenStack(t, ids["AWS::CloudFormation::Stack"])
	keepsAValue(t, store.URL, token)
	got := []string{account.DescribeStack(t, "Shop").Outputs["StoreUrl"], store.Parameters["MemorySize"], store.Parameters["AlarmTopicArn"]}
	if want := []string{store.Outputs["Url"], "1024", ids["AWS::SNS::Topic"]}; !slices.Equal(got, want) {
		t.Errorf("the URL, the memory and the topic are %q, want %q", got, want)
	}

	write(t, filepath.Join(u.project, "other.mjs"), otherUses)
	if got := u.with("TMPDIR="+t.TempDir()).sh(t, "node other.mjs"); !strings.HasPrefix(got, "1 stack\n") || !strings.Contains(got, "not the token itself") {
		t.Errorf("got %s", got)
	}
}
