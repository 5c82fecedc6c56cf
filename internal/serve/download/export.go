// Package download serves exports and weekly reports as files over HTTP.
package download

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/limits/access"
	"assay/internal/publish/export"
)

const (
	maxAtOnce    = 4
	maxDuration  = 30 * time.Minute
	stalledAfter = time.Minute
)

// Figures gives the current entities, or an error while there are none yet.
type Figures interface {
	CurrentEntities() (row.Set, error)
}

// Exports serves GET /export/{file}.
func Exports(db export.Runner, figures Figures, simulated bool) http.Handler {
	db, prefix := marked(db, simulated)
	slots := make(chan struct{}, maxAtOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		entities, err := figures.CurrentEntities()
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		file, query := r.PathValue("file"), r.URL.Query()
		request := export.Request{Entity: query.Get("entity"), From: query.Get("from"), To: query.Get("to")}
		request.Operator = access.CallerOf(r.Context()).Can(access.Admin)
		request.Table, request.Format, _ = strings.Cut(file, ".")
		table, format, err := request.Plan(entities)
		if err != nil {
			status := http.StatusBadRequest
			if _, missing := errors.AsType[export.NotFound](err); missing {
				status = http.StatusNotFound
			} else if _, forbidden := errors.AsType[export.Forbidden](err); forbidden {
				status = http.StatusForbidden
			}
			http.Error(w, err.Error(), status)
			return
		}
		release, err := access.CallerOf(r.Context()).AcquireSlot(access.Exports)
		if err != nil {
			w.Header().Set("Retry-After", "10")
			http.Error(w, err.Error(), http.StatusTooManyRequests)
			return
		}
		defer release()
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		default:
			w.Header().Set("Retry-After", "10")
			http.Error(w, "too many exports are under way: try again shortly", http.StatusTooManyRequests)
			return
		}
		w.Header().Set("Content-Type", format.MediaType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Disposition", `attachment; filename="`+prefix+file+`"`) // Plan knew both of its parts
		if r.Method == http.MethodHead {
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), maxDuration)
		defer cancel()
		out := &stream{w: w}
		out.finish(r.Context(), format.Write(ctx, db, table, out))
	})
}

// stream drops a client that stops reading, since it holds one of the few slots.
type stream struct {
	w     http.ResponseWriter
	begun bool
}

func (d *stream) Write(p []byte) (int, error) {
	d.begun = true
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(stalledAfter)) // maxDuration holds where this is not supported
	return d.w.Write(p)
}

func (d *stream) finish(ctx context.Context, err error) {
	if err == nil {
		return
	}
	if refusal, refused := errors.AsType[fact.Refusal](err); refused {
		d.w.Header().Del("Content-Disposition")
		http.Error(d.w, refusal.Error(), http.StatusBadRequest)
		return
	}
	if ctx.Err() == nil {
		zerolog.Ctx(ctx).Error().Err(err).Msg("an export failed")
	}
	if d.begun {
		panic(http.ErrAbortHandler) // so that the part cannot pass for the whole
	}
	d.w.Header().Del("Content-Disposition")
	http.Error(d.w, "the database could not write the export: try again shortly", http.StatusServiceUnavailable)
}
