// Command assay tells people and AI agents which agents, models, MCP servers and paid APIs are real,
// working and worth attention.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/jonboulle/clockwork"

	"assay/internal/platform/embedded"
	"assay/internal/platform/plaintext"
)

func main() {
	embedded.RunChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRootCommand(clockwork.NewRealClock()).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "assay:", plaintext.Escape(err.Error()))
		os.Exit(1)
	}
}
