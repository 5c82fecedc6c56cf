package derive

// ResumingAnySize lets a test's few entities take the path of a large installation.
func (r *Refresher) ResumingAnySize() *Refresher {
	r.worthResuming = 0
	return r
}

// WithMostUndropped lowers how many bases are written while none can be dropped.
func (r *Refresher) WithMostUndropped(bases int) { r.mostUndropped = bases }
