// Package bench holds the benchmarks that back the product's claims about speed. A claim is a
// ratio of two figures taken in turn within one run, so that it holds on a busy machine too.
//
// A benchmark hands its samples to compare or report (figures_test.go) with the result's name.
// Each result has one bound in bounds_test.go, and a row in docs/reference/performance.md that
// gives what was measured.
package bench
