// Package huggingface reads signals from Hugging Face.
package huggingface

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const (
	downloadsSignal signals.Name = "hf_downloads_30d"
	likesSignal     signals.Name = "hf_likes"
)

// Upstream is Hugging Face.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	return []signals.Collector{{
		Name: "huggingface-signals", Family: "huggingface", Counters: []signals.Name{likesSignal}, Downloads: []signals.Name{downloadsSignal},
		Wants: signals.LinkedTo("hf"), Read: client{NewAPI(env, "huggingface-signals")}.readModel,
	}}
}

type client struct{ source.API }

type hubModel struct {
	Downloads *int `json:"downloads"`
	Likes     *int `json:"likes"`
}

func (hub client) readModel(ctx context.Context, t signals.Target, result *signals.Result) error {
	owner, name, _ := strings.Cut(t.Link("hf").Name(), "/")
	model, err := source.GetCached[hubModel](ctx, hub.API, "/api/models/"+source.PathSegment(owner)+"/"+source.PathSegment(name), url.Values{"expand": {"downloads", "likes"}})
	result.AddCount(downloadsSignal, model.Downloads)
	result.AddCount(likesSignal, model.Likes)
	// A missing or private model is a 401 too. Only this message tells a bad token from it.
	if reply, refused := errors.AsType[*source.StatusError](err); refused && reply.Status == http.StatusUnauthorized {
		if reply.Header.Get("X-Error-Message") == "Invalid credentials in Authorization header" {
			return fmt.Errorf("the token was refused: %w", err)
		}
		return nil
	}
	return source.IgnoreStatus(err, http.StatusNotFound)
}
