package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// A stream's copy is kept in memory while it is small, and then in a temporary file.
const (
	copyMemoryBytes = 4 << 20
	maxCopyBytes    = 4 << 30
)

// rereadable is content that can be read again without a copy, as a file on disk can.
type rereadable interface {
	io.ReaderAt
	Size() int64
}

// replayReader gives an input's bytes in order, and all of them at any time. Of a stream it keeps a copy for that.
type replayReader struct {
	content io.Reader
	direct  rereadable // nil for a stream

	memory      []byte
	file        *os.File
	size, given int64 // read from the stream, and passed on by Read
	ended       error // how the stream ended
	lost        error // why there is no copy, which matters only if one is asked for
}

func newReplayReader(content io.Reader) *replayReader {
	direct, _ := content.(rereadable)
	return &replayReader{content: content, direct: direct}
}

func (s *replayReader) Read(p []byte) (n int, err error) {
	switch {
	case s.direct != nil:
		return s.content.Read(p)
	case s.given < s.size && s.lost != nil:
		return 0, s.lost
	case s.given < s.size:
		n, err = s.copied().ReadAt(p[:min(int64(len(p)), s.size-s.given)], s.given)
	default:
		n, err = s.pull(p)
	}
	s.given += int64(n)
	return n, err
}

func (s *replayReader) pull(p []byte) (int, error) {
	n := 0
	if s.ended == nil {
		n, s.ended = s.content.Read(p)
	}
	s.size += int64(n)
	if s.lost == nil {
		if err := s.keep(p[:n]); err != nil {
			s.lost = fmt.Errorf("the input must be read twice, and no temporary copy could be kept (%w): import it from a file", err)
			s.close()
		}
	}
	return n, s.ended
}

func (s *replayReader) keep(read []byte) (err error) {
	switch {
	case s.size <= copyMemoryBytes:
		s.memory = append(s.memory, read...)
		return nil
	case s.size > maxCopyBytes:
		return fmt.Errorf("it is larger than %d GiB", maxCopyBytes>>30)
	case s.file == nil:
		s.file, err = os.CreateTemp("", "assay-import-")
		if err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // the open file stays, and a kill leaves nothing behind
		read, s.memory = append(s.memory, read...), nil
	}
	_, err = s.file.Write(read)
	return err
}

func (s *replayReader) copied() *io.SectionReader {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size)
	}
	return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size)
}

// whole waits for the end of a stream. It does not move Read on.
func (s *replayReader) whole() (*io.SectionReader, error) {
	if s.direct != nil {
		return io.NewSectionReader(s.direct, 0, s.direct.Size()), nil
	}
	buffer := make([]byte, 64<<10)
	for s.ended == nil && s.lost == nil {
		_, _ = s.pull(buffer) // kept in s.ended
	}
	if s.lost != nil {
		return nil, s.lost
	}
	if !errors.Is(s.ended, io.EOF) {
		return nil, s.ended
	}
	return s.copied(), nil
}

func (s *replayReader) close() {
	if s != nil && s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
}
