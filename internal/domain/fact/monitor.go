package fact

import "time"

// RuleMonitor is the schedule's rule for one of the operator's monitors. The view windows_as_of has it too.
const RuleMonitor = "monitor"

// MonitorDetails is what may be shown of a monitor.
type MonitorDetails struct {
	URL          string `json:"url"` // without the parts that may be secret
	EverySeconds int    `json:"everySeconds"`
}

// RecentFor is how long one of its checks says how it is doing.
func (m MonitorDetails) RecentFor() time.Duration {
	return 3*time.Duration(m.EverySeconds)*time.Second + time.Minute
}
