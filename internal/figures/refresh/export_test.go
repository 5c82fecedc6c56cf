package refresh

// WithMostUndropped lowers how many bases are written while none can be dropped.
func (r *Refresher) WithMostUndropped(bases int) { r.mostUndropped = bases }

// StagedWindows is how many have been computed ahead of the next hour.
func (r *Refresher) StagedWindows() int { return r.hour.staging.result }
