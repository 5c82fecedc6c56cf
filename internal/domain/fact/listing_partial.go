package fact

import "slices"

// Inherit gives the fields that an imported listing omits the values of the listing before it.
func (l *Listing) Inherit(earlier Listing) {
	for _, field := range l.Details.Omitted {
		switch field {
		case "name":
			l.Name = earlier.Name
		case "description":
			l.Description = earlier.Description
		case "url":
			l.URL = earlier.URL
		case "version":
			l.Version = earlier.Version
		case "tags":
			l.Tags = slices.Clone(earlier.Tags)
		case "status":
			l.Status = earlier.Status
		}
	}
}
