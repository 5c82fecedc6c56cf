package fact

import "fmt"

// Refusal is an error in what someone asked to record. Its text is meant for them.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse makes a Refusal.
func Refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }
