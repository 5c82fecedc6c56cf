package registries

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	savedBatch     = 10_000
	maxRecordBytes = 16 << 20
)

// Saved streams, in batches, the records of saved replies: one page or several in a row, each an object that has
// its list under one of the keys, or the bare list. An error comes last, with the records before it.
func Saved(content io.Reader, keys ...string) iter.Seq2[[]json.RawMessage, error] {
	return func(yield func([]json.RawMessage, error) bool) {
		r := &savedReader{keys: keys, yield: yield, input: &io.LimitedReader{R: transform.NewReader(content, unicode.BOMOverride(transform.Nop))}}
		r.decoder = json.NewDecoder(wholeReads{r.input})
		err := r.readPages()
		if !errors.Is(err, errStopped) {
			yield(r.batch, err)
		}
	}
}

// wholeReads fills each buffer. The decoder scans a run of spaces again after every read, so short reads would take quadratic time.
type wholeReads struct{ io.Reader }

func (w wholeReads) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = w.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

var errStopped = errors.New("stopped")

type savedReader struct {
	input   *io.LimitedReader
	decoder *json.Decoder
	keys    []string
	yield   func([]json.RawMessage, error) bool
	batch   []json.RawMessage
	lists   int
}

func (r *savedReader) readPages() error {
	for {
		r.input.N = maxRecordBytes
		token, err := r.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && r.lists > 0:
			return nil
		case token == json.Delim('['):
			err = r.readList()
		case token == json.Delim('{'):
			err = r.readPage()
		case err == nil, errors.Is(err, io.EOF):
			return fmt.Errorf("there is no list %q in it: give the reply as it was saved", r.keys[0])
		}
		switch {
		case r.input.N <= 0:
			return errors.New("a record is larger than 16 MiB")
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the JSON breaks off: save the reply again")
		case err != nil:
			return fmt.Errorf("it is not JSON: %w", err)
		}
	}
}

func (r *savedReader) readPage() error {
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		if key, _ := token.(string); !slices.Contains(r.keys, key) {
			err = r.decoder.Decode(new(json.RawMessage))
		} else {
			err = r.readListUnder(key)
		}
		if err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

func (r *savedReader) readList() error {
	r.lists++
	for size := 0; r.decoder.More(); {
		var record json.RawMessage
		r.input.N = maxRecordBytes
		if err := r.decoder.Decode(&record); err != nil {
			return err
		}
		r.batch, size = append(r.batch, record), size+len(record)
		if len(r.batch) >= savedBatch || size > maxRecordBytes {
			if !r.yield(r.batch, nil) {
				return errStopped
			}
			r.batch, size = nil, 0
		}
	}
	_, err := r.decoder.Token()
	return err
}

func (r *savedReader) readListUnder(key string) error {
	token, err := r.decoder.Token()
	if err != nil {
		return err
	}
	if token != json.Delim('[') {
		return fmt.Errorf("%q is no list", key)
	}
	return r.readList()
}
