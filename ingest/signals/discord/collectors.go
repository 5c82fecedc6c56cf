// Package discord reads signals from Discord's invites.
package discord

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/limits/hostlimit"
)

const membersSignal signals.Name = "discord_members"

// Upstream is Discord's invites.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := client{redis: env.Redis, api: env.API(env.Config.Source("discord").Base("https://discord.com"), source.ClientConfig{
		Name: "discord", Quota: hostlimit.Quota{Requests: 1, Per: 2 * time.Second}, Throttled: throttled,
		UserAgent: "DiscordBot (" + cmp.Or(env.Config.Monitor.ContactURL, "Assay") + ", 1) Assay",
	})}
	return []signals.Collector{{
		Name: "discord", Family: "discord", Counters: []signals.Name{membersSignal},
		Wants: signals.Declaring(links.Discord, membersSignal), Read: c.readMembers,
	}}
}

func throttled(reply *source.Reply) (time.Duration, bool) {
	limit, _ := source.DecodeJSON[struct {
		RetryAfter float64 `json:"retry_after"`
	}](reply)
	return source.Seconds(limit.RetryAfter), reply.Status == http.StatusTooManyRequests
}

type client struct {
	api   source.API
	redis *redis.Client
}

func (c client) readMembers(ctx context.Context, t signals.Target, result *signals.Result) error {
	link := t.Link(string(links.Discord))
	invite, err := source.GetJSON[struct {
		Members *int `json:"approximate_member_count"`
		Guild   struct {
			ID string `json:"id"`
		} `json:"guild"`
	}](ctx, c.api, "/api/v10/invites/"+source.PathSegment(link.Name()), url.Values{"with_counts": {"true"}})
	if err != nil || invite.Guild.ID == "" {
		return source.RefuseMissing(err, link)
	}
	// Anyone can claim a code that has lapsed.
	const serversKey = "assay:discord:servers"
	field := string(t.ID) + " " + link.Name()
	if err := c.redis.HSetNX(ctx, serversKey, field, invite.Guild.ID).Err(); err != nil {
		return err
	}
	first, err := c.redis.HGet(ctx, serversKey, field).Result()
	if err != nil {
		return err
	}
	if first != invite.Guild.ID {
		return source.Refusal(fmt.Errorf("%s now leads to another server: import a new invite", link))
	}
	result.AddCount(membersSignal, invite.Members)
	return nil
}
