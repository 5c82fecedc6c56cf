package main

import (
	"github.com/spf13/cobra"

	"assay/internal/push"
)

var operationTopic = topic{
	commands: func(g *globals) []*cobra.Command {
		return []*cobra.Command{newKeysCommand(g), newUnsuspendCommand(g), newBackupCommand(g), newRestoreCommand(g), newRebuildCommand(g), newDoctorCommand(g)}
	},
	workers: func(in *installation) ([]worker, error) {
		in.handle(push.Route, push.Handler(in.store, in.clock))
		return nil, nil
	},
}
