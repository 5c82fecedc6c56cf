package export

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/store/analyst"
)

const (
	maxAtOnce    = 4
	maxDuration  = 30 * time.Minute
	stalledAfter = time.Minute
)

// Handler serves GET /export/{file}.
func Handler(login analyst.Login, snapshots *snapshot.Source) http.Handler {
	places := make(chan struct{}, maxAtOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		snap, err := snapshots.Current()
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		file, query := r.PathValue("file"), r.URL.Query()
		request := Request{Entity: query.Get("entity"), From: query.Get("from"), To: query.Get("to")}
		request.Operator = access.CallerOf(r.Context()).Can(access.Admin)
		request.Table, request.Format, _ = strings.Cut(file, ".")
		table, format, err := request.Plan(snap)
		if err != nil {
			status := http.StatusBadRequest
			if _, missing := errors.AsType[NotFound](err); missing {
				status = http.StatusNotFound
			}
			http.Error(w, err.Error(), status)
			return
		}
		release, err := access.CallerOf(r.Context()).Open(access.Exports)
		if err != nil {
			w.Header().Set("Retry-After", "10")
			http.Error(w, err.Error(), http.StatusTooManyRequests)
			return
		}
		defer release()
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		default:
			w.Header().Set("Retry-After", "10")
			http.Error(w, "too many exports are under way: try again shortly", http.StatusTooManyRequests)
			return
		}
		w.Header().Set("Content-Type", format.MediaType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Disposition", `attachment; filename="`+file+`"`) // Plan knew both of its parts
		if r.Method == http.MethodHead {
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), maxDuration)
		defer cancel()
		out := &download{w: w}
		out.finish(r.Context(), format.Write(ctx, login, table, out))
	})
}

// download drops a client that stops reading, since it holds one of the few places.
type download struct {
	w     http.ResponseWriter
	begun bool
}

func (d *download) Write(p []byte) (int, error) {
	d.begun = true
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(stalledAfter)) // maxDuration holds where this is not supported
	return d.w.Write(p)
}

func (d *download) finish(ctx context.Context, err error) {
	if err == nil {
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
