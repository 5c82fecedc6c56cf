package refresh

// WithMostUndropped lowers how many bases are written while none can be dropped.
func (r *Refresher) WithMostUndropped(bases int) { r.mostUndropped = bases }
