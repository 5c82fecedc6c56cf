package main

import (
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"assay/internal/platform/plaintext"
)

// escapeOutput has all that the commands print escaped, since much of it quotes other people.
func escapeOutput(command *cobra.Command) {
	command.SetOut(&plaintext.Writer{Out: command.OutOrStdout()})
	command.SetErr(&plaintext.Writer{Out: command.ErrOrStderr()})
}

// dataOutput is for a command that writes a file's content, which stays exact unless a terminal gets it.
func dataOutput(command *cobra.Command) io.Writer {
	if out := command.OutOrStdout(); onTerminal(out) {
		return out
	}
	return unescaped(command.OutOrStdout())
}

func unescaped(out io.Writer) io.Writer {
	if escaping, ok := out.(*plaintext.Writer); ok {
		return escaping.Out
	}
	return out
}

func onTerminal(out io.Writer) bool {
	file, ok := unescaped(out).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// textLog escapes the texts of a line one by one, so that its own colours get through.
func textLog(out io.Writer) io.Writer {
	return zerolog.ConsoleWriter{
		Out: unescaped(out), NoColor: !onTerminal(out), TimeFormat: time.TimeOnly,
		FormatPrepare: func(fields map[string]any) error {
			for name, value := range fields {
				if text, ok := value.(string); ok {
					fields[name] = plaintext.Escape(text)
				}
			}
			return nil
		},
	}
}
