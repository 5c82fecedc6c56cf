package files

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Summary says what became of one input.
type Summary struct {
	File        string
	Read        int       // rows or records, the refused and set aside among them
	Refused     int       // bad rows, which were not stored
	SetAside    int       // records of an upstream's format that were of no use
	Differing   int       // rows that lost to a different fact already under their key
	First, Last time.Time // of the good rows; zero with none
	Problems    []Problem // the first of the refused rows, by line
	Notes       []string  // what else the user should know

	maxProblems int
}

// Cover widens the span of times to hold at.
func (s *Summary) Cover(at time.Time) {
	if s.First.IsZero() || at.Before(s.First) {
		s.First = at
	}
	if at.After(s.Last) {
		s.Last = at
	}
}

// Note adds a remark.
func (s *Summary) Note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func (s *Summary) refuse(line int, column, cause string) {
	s.Refused++
	if len(s.Problems) < s.maxProblems {
		s.Problems = append(s.Problems, Problem{File: s.File, Line: line, Column: column, Cause: cause})
	}
}

// add takes in what storing found, which runs beside reading and so counts on its own.
func (s *Summary) add(stored Summary) {
	s.Refused += stored.Refused
	s.Differing += stored.Differing
	s.First, s.Last = stored.First, stored.Last
	s.Problems = append(s.Problems, stored.Problems...)
	slices.SortFunc(s.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	s.Problems = s.Problems[:min(len(s.Problems), s.maxProblems)]
}

// Problem is a fault in an input. Line and Column are zero where it has no such place.
type Problem struct {
	File   string
	Line   int
	Column string
	Cause  string
}

// Error has the form FILE:LINE: column: cause.
func (p *Problem) Error() string {
	location := p.File
	if p.Line > 0 {
		location += ":" + strconv.Itoa(p.Line)
	}
	parts := []string{location, p.Column, p.Cause}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
