package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/internal/demo"
	"assay/internal/export"
	"assay/internal/feed"
	"assay/internal/mcpserver"
	"assay/internal/reference"
	"assay/internal/report"
)

var readerTopic = topic{
	commands: func(g *globals) []*cobra.Command {
		return []*cobra.Command{newAnalystCommand(g), newExportCommand(g), newReportCommand(g)}
	},
	workers: func(in *installation) ([]worker, error) {
		publisher := in.publisher()
		changes := &feed.Writer{Market: publisher.Market, Snapshots: in.snapshots}
		return []worker{
			func(ctx context.Context) error {
				publisher.Run(ctx, in.redis, in.log)
				return nil
			},
			func(ctx context.Context) error {
				changes.Run(ctx, in.redis, in.log)
				return nil
			},
		}, in.addReaderRoutes()
	},
	demo: func(ctx context.Context, in *installation) ([]worker, error) {
		return nil, demo.LoadTerms(ctx, in.store, in.clock.Now())
	},
}

func (in *installation) addReaderRoutes() error {
	login, err := in.ownLogin()
	if err != nil {
		return err
	}
	in.handle("GET /export/{file}", export.Handler(login, in.snapshots))
	in.handle("GET /reports/{file}", report.Downloads{Store: in.store, Login: login})
	in.handle("/mcp", mcpserver.Handler(in.api, in.demo))
	for pattern, handler := range reference.Routes(in.api.Schema()) {
		in.handle(pattern, handler)
	}
	return nil
}
