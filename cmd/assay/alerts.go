package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/publish/alert/targets"
	"assay/internal/store"
	"assay/internal/store/journal"
)

func newAlertsCommand(g *globals) *cobra.Command {
	return commandGroup("alerts", "Try an alert's targets, and list what was sent to them", newAlertsTestCommand(g), newDeliveriesCommand(g))
}

func newAlertsTestCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "test NAME",
		Short:   "Send a sample to an alert's targets, and say what each answered; nothing is stored",
		Example: "  assay alerts test ops --config assay.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			settings, all, err := g.targetsOf(args[0])
			if err != nil {
				return err
			}
			now := fact.Moment(g.clock.Now())
			sample := notice.Notice{ID: notice.ID(args[0], now, 0), Alert: args[0], CreatedAt: now, Events: []notice.Event{
				{Type: notice.Sample, At: now, Summary: "This is a test, and nothing is wrong", Link: settings.Site.URL},
			}}
			outcomes := make([]targets.Outcome, len(all))
			var sending sync.WaitGroup
			for i, target := range all {
				sending.Go(func() { outcomes[i] = target.Send(command.Context(), sample) })
			}
			sending.Wait()
			for i, outcome := range outcomes {
				verdict := "accepted"
				if !outcome.Accepted {
					verdict, err = "failed", errors.New("not every target accepted the sample")
				}
				_, _ = fmt.Fprintf(command.OutOrStdout(), "%-14s%-10s%s\n", strings.ToLower(string(all[i].Kind)), verdict, outcome.Text)
			}
			return err
		},
	}
}

func (g *globals) targetsOf(name string) (*config.Config, []targets.Target, error) {
	settings, err := config.Load(g.configFile)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, a := range settings.Alerts {
		names = append(names, a.Name)
	}
	index := slices.Index(names, name)
	switch {
	case len(names) == 0:
		return nil, nil, errors.New("there are no alerts: name a config file that has some with --config")
	case index < 0:
		return nil, nil, fmt.Errorf("there is no alert %q: use one of %s", name, strings.Join(names, ", "))
	}
	if err := settings.CheckAlertSecrets(index); err != nil {
		return nil, nil, err
	}
	all, err := targets.Of(settings, index, g.clock)
	return settings, all, err
}

func newDeliveriesCommand(g *globals) *cobra.Command {
	var last uint16
	command := &cobra.Command{
		Use:   "deliveries [NAME]",
		Short: "List the newest notices of all alerts or of one, with each target's outcome",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return g.withStore(command, func(s *store.Store) error {
				deliveries, err := s.Journal.Deliveries(command.Context(), journal.DeliveryQuery{Alert: strings.Join(args, ""), Limit: int(last)})
				if err != nil {
					return err
				}
				var text strings.Builder
				for _, d := range deliveries {
					text.WriteString(deliveryText(d))
				}
				if len(deliveries) == 0 {
					text.WriteString("No notice was made in the last 90 days.\n")
				}
				_, err = fmt.Fprint(command.OutOrStdout(), text.String())
				return err
			})
		},
	}
	command.Flags().Uint16Var(&last, "last", 20, "list the newest `N` deliveries")
	return command
}

func deliveryText(d notice.Delivery) string {
	text := fmt.Sprintf("%s  %s to %s: %s", d.Notice.CreatedAt.Format(time.RFC3339), d.Notice.Alert, strings.ToLower(string(d.Target)), strings.ToLower(string(d.Status)))
	if d.Attempts > 0 {
		text += fmt.Sprintf(", attempt %d", d.Attempts)
	}
	if d.Outcome != "" {
		text += " (" + d.Outcome + ")"
	}
	if d.NextAttemptAt != nil {
		text += ", next at " + d.NextAttemptAt.Format(time.RFC3339)
	}
	for _, e := range d.Notice.Events {
		text += "\n    " + e.String()
	}
	return text + "\n"
}
