package deploy

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v4"

	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

// bucketParameter and each function's keyParameter tell a packaged template where its zips are.
const bucketParameter = "CodeBucket"

func keyParameter(f bundle.Function) string { return f.Resource + "Key" }

// A packaged is a stack that is ready for CloudFormation, once its zips are in a bucket.
type packaged struct {
	template string
	zips     map[bundle.Function][]byte
}

// pack does what sam build and sam package would. Of the parameters, the processor and the Function URL
// shape the result, so its template allows no other value for them. The others become defaults.
func pack(ctx context.Context, b bundle.Bundle, t template, version string, parameters map[string]string) (packaged, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(t.text, &document); err != nil {
		return packaged{}, err
	}
	root := document.Content[0]
	declared := member(root, "Parameters")
	for name, value := range parameters {
		setMember(member(declared, name), "Default", scalar(value))
	}
	fixed := func(name string) string {
		value := cmp.Or(parameters[name], t.Parameters[name].Default)
		setMember(member(declared, name), "AllowedValues", sequence(scalar(value)))
		return value
	}
	architecture := fixed(archParameter)
	if fixed(urlParameter) != "true" {
		removeFunctionURL(root)
	}
	setMember(member(root, "Outputs"), versionOutput, mapping("Value", scalar(version)))
	setMember(declared, bucketParameter, mapping("Type", scalar("String")))

	p := packaged{zips: map[bundle.Function][]byte{}}
	for _, f := range bundle.Functions {
		zip, err := b.Zip(ctx, f, architecture)
		if err != nil {
			return p, err
		}
		p.zips[f] = zip
		setMember(declared, keyParameter(f), mapping("Type", scalar("String")))
		location := mapping("Bucket", reference(bucketParameter))
		setMember(location, "Key", reference(keyParameter(f)))
		setMember(member(member(member(root, "Resources"), f.Resource), "Properties"), "CodeUri", location)
	}
	var err error
	p.template, err = encode(&document)
	return p, err
}

// Write saves template.yaml and each function's zip in a folder, for the CDK or Terraform to deploy.
// The settings are "Name=value" parameters.
func Write(ctx context.Context, b bundle.Bundle, version string, settings []string, folder string) error {
	t, err := readTemplate(b)
	if err != nil {
		return err
	}
	parameters, err := t.parse(settings)
	if err != nil {
		return err
	}
	path := filepath.Join(folder, bundle.TemplateFile)
	if old, err := os.ReadFile(path); err == nil && !isPackaged(old) {
		return refusalf("%s exists, and ringkv did not write it: choose another folder", path)
	}
	p, err := pack(ctx, b, t, version, parameters)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for f, zip := range p.zips {
		if err := os.WriteFile(filepath.Join(folder, f.Name+".zip"), zip, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(path, []byte(p.template), 0o644)
}

func isPackaged(text []byte) bool {
	var t template
	if yaml.Unmarshal(text, &t) != nil {
		return false
	}
	_, found := t.Parameters[keyParameter(bundle.Functions[0])]
	return found
}
