package huggingface

import (
	"net/http"
	"regexp"
	"time"

	"assay/ingest/source"
)

var hubReset = regexp.MustCompile(`\bt=(\d{1,4})\b`)

// NewAPI makes the client of the named source. All share one quota.
func NewAPI(env source.Env, name string) source.API {
	settings := env.Settings(name, "huggingface")
	upstream := source.ClientConfig{Name: "huggingface", Quota: source.PerMinute(95), Throttled: func(reply *source.Reply) (time.Duration, bool) {
		wait := time.Minute
		if reset := hubReset.FindStringSubmatch(reply.Header.Get("RateLimit")); reset != nil {
			wait, _ = time.ParseDuration(reset[1] + "s")
		}
		return wait, reply.Status == http.StatusTooManyRequests
	}}
	if token := settings.Token("HF_TOKEN"); token != "" {
		upstream.Quota, upstream.Header = source.PerMinute(190), http.Header{"Authorization": {"Bearer " + token}}
	}
	return env.API(settings.Base("https://huggingface.co"), upstream)
}
