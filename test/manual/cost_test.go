package manual_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// numbersOfCostPage returns a function that finds the row which starts with a pattern, and gives the number that it captures.
func numbersOfCostPage(t *testing.T) func(pattern string) float64 {
	text := manual.Read(t, "docs/running/cost.md")
	return func(pattern string) float64 {
		match := regexp.MustCompile(`(?m)^\| ` + pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("the page has no row like %s", pattern)
		}
		n, _ := strconv.ParseFloat(match[1], 64) // the patterns match only numbers
		return n
	}
}

// A row is a request to the gateway and to the Lambda and the function's time, shared among the calls,
// plus the table's price for each key. The page's figure for cached reads assumes 2 ms and no call to the table.
func TestCostOfManyCallsAtATime(t *testing.T) {
	const dollars = `[^|]*\| \$([\d.]+)`
	const gigabytes = 0.5
	number := numbersOfCostPage(t)
	for _, atATime := range []float64{1, 10, 100} {
		row := fmt.Sprintf(`%v \| `, atATime)
		seconds := number(row+`(\d+) ms`) / 1000
		requests := number("REST API;"+dollars) + number("Lambda request"+dollars) + 1e6*seconds*gigabytes*number("Lambda time"+dollars)
		for price, cell := range map[string]string{"DynamoDB strong read": row + dollars, "DynamoDB write": row + `[^|]*\|` + dollars} {
			want := fmt.Sprintf("%.2f", requests/atATime+number(price+dollars))
			if got := fmt.Sprintf("%.2f", number(cell)); got != want {
				t.Errorf("%s, %v at a time: the page says $%s, and its prices give $%s", price, atATime, got, want)
			}
		}
	}
}

// The page's rows follow from its own prices, and its log lines are as long as the function's.
// The row of change events is not checked: it is one event, and at most one invocation of 20 ms at 128 MB.
func TestCostOfTransferAndLogs(t *testing.T) {
	t.Parallel()
	number := numbersOfCostPage(t)
	costs := func(row string, bytes float64, price string) {
		want := fmt.Sprintf("%.2f", bytes*1e6/(1<<30)*number(price+`[^|]*\| \$([\d.]+) per GB`))
		if got := fmt.Sprintf("%.2f", number(row+`.*\$([\d.]+) \|$`)); got != want {
			t.Errorf("%s: the page says $%s, and its prices give $%s", row, got, want)
		}
	}
	for size, bytes := range map[string]float64{"1 KiB": 1 << 10, "30 KiB": 30 << 10, "1 MiB": 1 << 20} {
		costs("Replies of "+size, bytes, "Transfer out")
	}

	lambda := rig.StartLambda(t, "KV_STORE=memory", "KV_ACCESS_LOG=true", guarded)
	url := rig.Gateway{Shape: rig.RESTAPI}.Start(t, lambda).URL
	getMissingKey(t, url, adminToken)
	getMissingKey(t, url, "mistyped")
	for row, word := range map[string]string{"Lines of the access log": `"access"`, "Lines for a 404": "not_found", "Lines for other errors": "unauthorized", "Lambda's own lines": ""} {
		stated := number(row + `[^|]*\| (\d+) B`)
		costs(row, stated, "Log ingestion")
		if word == "" { // only AWS writes those
			continue
		}
		if line := strings.TrimSpace(lambda.AwaitLog(t, `(?m)^\{.*`+word+`.*\n`)[0]); float64(len(line)) < 0.85*stated || float64(len(line)) > 1.15*stated {
			t.Errorf("%s: the page says %v B, and this has %d: %s", row, stated, len(line), line)
		}
	}
}

func getMissingKey(t *testing.T, url, token string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/missing", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
}
