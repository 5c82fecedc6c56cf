package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"assay/ingest/files"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/scoring"
)

func newImportCommand(g *globals) *cobra.Command {
	var im importer
	var reason string
	command := &cobra.Command{
		Use:     "import KIND FILE...",
		Short:   "Load facts from files",
		Long:    importHelp(),
		Example: "  assay import signals stars.csv\n  assay import probes outage.csv --retract \"our own network was down\"",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name a kind and a file, as in: assay import signals stars.csv")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			im.command, im.kind, im.options.Now = command, args[0], g.clock.Now()
			if retract := command.Flags().Changed("retract"); retract || command.Flags().Changed("correct") {
				im.options.Amendment = &fact.Amendment{Retract: retract, Reason: reason}
			}
			if err := cmp.Or(files.Check(im.kind, im.options), checkImportPaths(args[1:])); err != nil {
				return err
			}
			return g.withStore(command, func(st *store.Store) error { return im.loadAll(command.Context(), st, args[1:], g.clock.Now) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&im.options.At, "at", "", "the `TIME` of rows that have none (default: the file's modification time)")
	flags.StringVar(&reason, "correct", "", "give the facts under the rows' keys the rows' values, for this `REASON`")
	flags.StringVar(&reason, "retract", "", "withdraw the facts under the rows' keys, for this `REASON`")
	flags.StringVar(&im.options.Format, "format", "", "csv, tsv, jsonl, json, xlsx or parquet (default: by extension, else by content)")
	flags.StringVar(&im.options.Encoding, "encoding", "", "the `NAME` of the encoding if it is not UTF-8, such as windows-1252")
	flags.StringVar(&im.options.Decimal, "decimal", "", "point or comma: settles numbers such as 1.234 where the file does not")
	flags.StringVar(&im.options.Dates, "dates", "", "day-first, month-first or year-first: settles dates such as 03/04/2026 where the file does not")
	flags.IntVar(&im.options.MaxProblems, "max-problems", 20, "how many bad rows of a file to name")
	command.MarkFlagsMutuallyExclusive("correct", "retract")
	return command
}

func importHelp() string {
	var help strings.Builder
	help.WriteString("Loads facts from CSV, TSV, JSON Lines, JSON, .xlsx or Parquet files, gzipped or not; - is standard input.\n" +
		"Good rows are stored even if others are refused, and importing a file again duplicates nothing.\n\nKinds (? marks an optional column):\n")
	for _, kind := range files.Kinds() {
		fmt.Fprintf(&help, "  %-13s %s\n", kind.Name, kind.About)
		var columns []string
		for _, column := range kind.Columns {
			if !column.Required {
				column.Name += "?"
			}
			columns = append(columns, column.Name)
		}
		if columns != nil {
			fmt.Fprintf(&help, "  %-13s   %s\n", "", strings.Join(columns, ", "))
		}
	}
	help.WriteString("\nSignals:")
	const perLine = 3
	for i, signal := range scoring.Signals() {
		if i%perLine == 0 {
			help.WriteString("\n ")
		}
		fmt.Fprintf(&help, " %-32s", signal.Name)
	}
	return help.String()
}

// importer loads the files of one command.
type importer struct {
	kind    string
	options files.Options
	command *cobra.Command
}

// checkImportPaths finds a mistyped name before anything is started or stored.
func checkImportPaths(paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); path != "-" && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s does not exist: check the name, or pass - for standard input", path)
		}
	}
	return nil
}

func (im *importer) loadAll(ctx context.Context, st *store.Store, paths []string, now func() time.Time) error {
	refused, unread := 0, 0
	for _, path := range paths {
		im.options.Now = now()
		summary, err := im.load(ctx, st, path)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		_, fileAtFault := errors.AsType[*files.Problem](err)
		if err == nil || fileAtFault && summary.Read > 0 {
			im.report(summary)
		}
		refused += summary.Refused
		if fileAtFault && len(paths) > 1 {
			im.command.PrintErrln(err)
			unread++
		} else if err != nil {
			return err
		}
	}
	switch {
	case unread > 0:
		return fmt.Errorf("%d of %d files could not be read to the end: mend them and import them again", unread, len(paths))
	case refused > 0:
		return fmt.Errorf("%s refused and any others stored: mend the file and import it again", countOf(refused, "row was", "rows were"))
	}
	return nil
}

func (im *importer) load(ctx context.Context, st *store.Store, path string) (files.Summary, error) {
	input, file := files.Input{Name: "stdin"}, os.Stdin
	var err error
	if path != "-" {
		input.Name = path
		if file, err = os.Open(path); err != nil {
			return files.Summary{}, &files.Problem{Cause: err.Error()}
		}
		defer func() { _ = file.Close() }()
	}
	info, err := file.Stat()
	if err != nil {
		return files.Summary{}, err
	}
	size := int64(-1)
	switch {
	case info.IsDir():
		input.Folder, input.Modified = os.DirFS(path), info.ModTime()
		return files.Import(ctx, st, im.kind, input, im.options)
	case info.Mode().IsRegular():
		input.Content, input.Modified, size = file, info.ModTime(), info.Size()
		if start, err := file.Seek(0, io.SeekCurrent); err == nil && start < size {
			input.Content = io.NewSectionReader(file, start, size-start)
		}
	default:
		pipe := interruptible(ctx, file)
		defer func() { _ = pipe.Close() }()
		input.Content = pipe
	}
	if size != 0 && onTerminal(os.Stderr) && !onTerminal(file) {
		bar := newImportBar(input.Name, size)
		defer func() { _ = bar.Finish() }()
		if section, ok := input.Content.(*io.SectionReader); ok {
			input.Content = watchedFile{section, io.TeeReader(section, bar)}
		} else {
			input.Content = io.TeeReader(input.Content, bar)
		}
	}
	return files.Import(ctx, st, im.kind, input, im.options)
}

// watchedFile moves a bar as it is read in order, and can still be read a second time.
type watchedFile struct {
	*io.SectionReader
	watched io.Reader
}

func (f watchedFile) Read(p []byte) (int, error) { return f.watched.Read(p) }

// interruptible lets Ctrl-C end a read that waits on a quiet pipe or terminal.
func interruptible(ctx context.Context, from io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return reader
}

// importBar drops the bar's errors, which must not end an import: a file that grows outruns its bar.
type importBar struct{ *progressbar.ProgressBar }

func (b importBar) Write(read []byte) (int, error) {
	_ = b.Add(len(read))
	return len(read), nil
}

func newImportBar(name string, size int64) importBar {
	return importBar{progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(name), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish())}
}

func (im *importer) report(summary files.Summary) {
	warn := func(text string) { im.command.PrintErrln(summary.File + ": " + text) }
	for _, problem := range summary.Problems {
		im.command.PrintErrln(problem.Error())
	}
	if more := summary.Refused - len(summary.Problems); more > 0 {
		warn(countOf(more, "more bad row", "more bad rows") + "; --max-problems names more")
	}
	for _, note := range summary.Notes {
		warn("note: " + note)
	}
	_, _ = fmt.Fprintln(im.command.OutOrStdout(), importSummaryLine(summary, im.options.Amendment))
	if summary.Differing > 0 {
		warn("warning: where a row differs, the first fact under its key stands; to replace that, import again with --correct REASON")
	}
}

func importSummaryLine(summary files.Summary, amendment *fact.Amendment) string {
	parts := []string{countOf(summary.Read, "row read", "rows read"), countOf(summary.Refused, "refused", "refused")}
	if summary.SetAside > 0 {
		parts = append(parts, countOf(summary.SetAside, "set aside", "set aside"))
	}
	switch good := summary.Read - summary.Refused; {
	case amendment == nil:
		parts = append(parts, countOf(summary.Differing, "differs", "differ")+" from a stored fact")
	case amendment.Retract:
		parts = append(parts, countOf(good, "retracted", "retracted"))
	default:
		parts = append(parts, countOf(good, "corrected", "corrected"))
	}
	if !summary.First.IsZero() {
		parts = append(parts, "dated "+summary.First.UTC().Format(time.RFC3339Nano)+" to "+summary.Last.UTC().Format(time.RFC3339Nano))
	}
	return summary.File + ": " + strings.Join(parts, ", ")
}

func countOf(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", count, many)
}
