package fact

import "time"

// Alias says that from At on, Entity is another name of Target, and their histories are one.
// Its key is entity and time. Both must be of one scored kind: a service's id is its address,
// so another address is another service. An alias of an id to itself ends an earlier one.
type Alias struct {
	Entity ID
	At     time.Time
	Target ID
	Reason string
}
