package config

const (
	// minProbeDays covers the furthest that a current figure or the last weekly report reads back, which is window.Lookback,
	// and leaves some weeks in which late facts can still revise a report.
	minProbeDays = 90
	maxProbeDays = 10_000
)

// Retention is how long facts are kept.
type Retention struct {
	ProbeDays int `yaml:"probe_days"` // 0 is for ever
}

func (r Retention) check(c *checker) {
	switch days := r.ProbeDays; {
	case days != 0 && days < minProbeDays:
		c.fail("retention.probe_days", "%d is too short for the current figures and reports to stay exact: use %d or more, or leave it out to keep every check",
			days, minProbeDays)
	case days > maxProbeDays:
		c.fail("retention.probe_days", "%d is out of range: use %d to %d, or leave it out to keep every check", days, minProbeDays, maxProbeDays)
	}
}
