package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"

	"assay/ingest/files"
	"assay/internal/publish/export"
	"assay/internal/publish/report"
)

// Completion answers from the binary alone: a press of Tab opens no data and starts no server.

func words(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveKeepOrder)
}

func filesEnding(extensions ...string) cobra.CompletionFunc {
	if extensions == nil {
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// firstThen completes a command's first argument one way, and any others another.
func firstThen(first, others cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, before []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(before) == 0 {
			return first(command, before, typed)
		}
		return others(command, before, typed)
	}
}

// completions are by command and flag, as they are typed. Whatever is not here completes to nothing.
func completions(clock clockwork.Clock) map[string]cobra.CompletionFunc {
	only := func(first cobra.CompletionFunc) cobra.CompletionFunc {
		return firstThen(first, cobra.NoFileCompletions)
	}
	yaml := filesEnding("yaml", "yml")
	return map[string]cobra.CompletionFunc{
		"--data":               cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"--config":             yaml,
		"--log-level":          words("debug", "info", "warn", "error"),
		"--log-format":         words("text", "json"),
		"serve --role":         words(roleAll, roleAPI, roleWorker),
		"import":               firstThen(words(importKinds()...), filesEnding()),
		"import --format":      words("csv", "tsv", "jsonl", "json"),
		"import --decimal":     words("point", "comma"),
		"import --dates":       words("day-first", "month-first"),
		"sync":                 only(words(sourceNames()...)),
		"listing validate":     yaml,
		"listing load":         yaml,
		"probe":                only(words(slices.Sorted(maps.Keys(probeKinds))...)),
		"probe --method":       words("GET", "POST", "HEAD"),
		"fixture run":          only(yaml),
		"sql --format":         words("PrettyCompact", "Vertical", "Markdown", "CSVWithNames", "TSVWithNames", "JSON", "JSONEachRow", "Parquet"),
		"export":               only(words(export.Tables()...)),
		"export --format":      words(export.FormatNames()...),
		"report":               only(words(recentWeeks(clock)...)),
		"report --format":      words(report.FormatNames()...),
		"candidates --verdict": words(verdictNames()...),
		"review":               only(words("admit", "reject")),
		"keys create --scope":  words("read", "ingest", "admin"),
		"backup":               only(filesEnding()),
		"restore":              only(filesEnding()),
	}
}

func addCompletions(root *cobra.Command, clock clockwork.Clock) {
	root.InitDefaultCompletionCmd()
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for typed, complete := range completions(clock) {
		path, flag, _ := strings.Cut(typed, "--")
		command, _, _ := root.Find(strings.Fields(path)) // a test tries every entry
		if flag == "" {
			command.ValidArgsFunction = complete
		} else {
			_ = command.RegisterFlagCompletionFunc(flag, complete)
		}
	}
}

func importKinds() (kinds []cobra.Completion) {
	for _, kind := range files.Kinds() {
		kinds = append(kinds, cobra.CompletionWithDesc(kind.Name, kind.About))
	}
	return kinds
}

func recentWeeks(clock clockwork.Clock) []cobra.Completion {
	weeks, week := []cobra.Completion{report.Latest}, report.WeekOf(clock.Now())
	for range 8 {
		week = week.Previous()
		weeks = append(weeks, cobra.CompletionWithDesc(week.String(), week.Start.Format("from 2 January")))
	}
	return weeks
}
