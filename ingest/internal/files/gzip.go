package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// Past the first freeBytes, gzipped input may grow by maxExpansion. Tables of facts grow 5 to 50 times.
const (
	freeBytes    = 2 << 20
	maxExpansion = 500
)

var errExpansion = fmt.Errorf("the gzip data expands more than %d times: unpack the file first if that is intended", maxExpansion)

// decompressed unpacks content if it is gzipped, whatever its name.
func decompressed(content io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(content, 64<<10)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	packed := &countingReader{from: buffered}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, damaged(err)
	}
	return &gunzipper{packed: packed, unpacked: countingReader{from: unpacked}}, nil
}

type gunzipper struct {
	packed   *countingReader
	unpacked countingReader
}

func (g *gunzipper) Read(p []byte) (int, error) {
	if g.unpacked.count > freeBytes+maxExpansion*g.packed.count {
		return 0, errExpansion
	}
	n, err := g.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// damaged keeps only the cause's text: a parser would take a wrapped EOF for the end of its own syntax.
func damaged(cause error) error {
	return errors.New("the gzip data is cut short or damaged: " + cause.Error())
}

type countingReader struct {
	from  io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.count += int64(n)
	return n, err
}
