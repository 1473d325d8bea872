package storedformats_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/rig"
)

// A dump is a table and its bucket.
type dump struct {
	Table   dynamodb.CreateTableInput
	Items   []map[string]attribute
	Objects []struct {
		Key, VersionID, Body string
		// Zeros is the number of zero bytes after Body, which keeps a large value's sample small.
		Zeros int
	}
}

// An attribute is in DynamoDB JSON.
type attribute struct {
	S, N *string
	B    []byte
}

func (a attribute) value() types.AttributeValue {
	switch {
	case a.S != nil:
		return &types.AttributeValueMemberS{Value: *a.S}
	case a.N != nil:
		return &types.AttributeValueMemberN{Value: *a.N}
	}
	return &types.AttributeValueMemberB{Value: a.B}
}

// load puts the dump in an emulator. S3 chooses version ids, so the items get the new ones.
func (d dump) load(t *testing.T, e *rig.Emulator) rig.Table {
	t.Helper()
	table := rig.Table{Name: *d.Table.TableName, Bucket: e.NewTable(t).Bucket}
	items, objects := dynamodb.NewFromConfig(rig.AWSConfig(e.URL)), s3.NewFromConfig(rig.AWSConfig(e.URL))
	_, err := items.CreateTable(t.Context(), &d.Table)
	must(t, err)
	versions := map[string]*string{}
	for _, o := range d.Objects {
		body := strings.NewReader(o.Body + strings.Repeat("\x00", o.Zeros))
		out, err := objects.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &table.Bucket, Key: &o.Key, Body: body})
		must(t, err)
		versions[o.VersionID] = out.VersionId
	}
	for _, attributes := range d.Items {
		item := map[string]types.AttributeValue{}
		for name, a := range attributes {
			if name == "objver" {
				a.S = versions[*a.S]
			}
			item[name] = a.value()
		}
		_, err := items.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &table.Name, Item: item})
		must(t, err)
	}
	return table
}

func TestTableOfFormat1(t *testing.T) {
	var d dump
	must(t, json.Unmarshal(sample(t, "1/table.json"), &d))
	emulator := rig.StartEmulator(t)
	s := dynamo.New(d.load(t, emulator).Options(emulator.URL))

	// Maintenance learns from an object's name which key may still refer to it.
	objects, err := s.Objects(t.Context(), "")
	must(t, err)
	var owners []string
	for _, object := range objects {
		owners = append(owners, object.Space+" "+object.Key)
	}
	equal(t, "the objects' keys", owners, []string{"data user:0"})

	o := open(t, s, "1/table-issued.json")
	o.check(t, "node-a", "node-b", "node-c")
	o.checkWrites(t)
}
