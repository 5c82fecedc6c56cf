package registries

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// These decide when zeros on a page mean that the list's counter is broken.
const (
	outagePercent  = 90 // of the services that had payers have none
	outageServices = 10 // and they are at least so many
	usageSpan      = 30 * 24 * time.Hour
)

// withoutFalseZeros leaves out of a page's changes the falls to no payers, if nearly every service on it fell.
// The earlier figures then stand, for as long as the span that they count.
func withoutFalseZeros(changed []fact.Presence, page map[fact.ID]fact.Presence, known map[fact.ID][]fact.Presence) []fact.Presence {
	used, fell := 0, map[fact.ID]bool{}
	for id, now := range page {
		hadPayers := slices.ContainsFunc(known[id], func(last fact.Presence) bool {
			return last.Source == now.Source && last.Payers != nil && *last.Payers > 0 && now.At.Sub(last.At) < usageSpan
		})
		if !hadPayers || now.Payers == nil {
			continue
		}
		used++
		if *now.Payers == 0 {
			fell[id] = true
		}
	}
	if len(fell) < outageServices || 100*len(fell) < outagePercent*used {
		return changed
	}
	return slices.DeleteFunc(changed, func(p fact.Presence) bool { return fell[p.Entity] })
}
