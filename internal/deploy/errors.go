package deploy

import "fmt"

// A Mistake is an error in what was asked for. Nothing was changed.
type Mistake struct{ error }

// A Refusal is a request that the stack's state forbids. Nothing was changed.
type Refusal struct{ error }

func mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }
func refusalf(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }
