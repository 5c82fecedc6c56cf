package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"assay/ingest/files/records"
)

var errExpansion = fmt.Errorf("the gzip data expands more than %d times: unpack the file first if that is intended", records.MaxExpansion)

// decompressed unpacks content if it is gzipped, whatever its name.
func decompressed(content io.Reader) (_ io.Reader, gzipped bool, _ error) {
	buffered := bufio.NewReaderSize(content, 64<<10)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, false, nil
	}
	packed := &countingReader{from: buffered}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, true, damaged(err)
	}
	return &gunzipper{packed: packed, unpacked: countingReader{from: unpacked}}, true, nil
}

type gunzipper struct {
	packed   *countingReader
	unpacked countingReader
}

func (g *gunzipper) Read(p []byte) (int, error) {
	if g.unpacked.count > records.FreeBytes+records.MaxExpansion*g.packed.count {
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
