package files

import (
	"bufio"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/ingest/files/records"
)

var (
	errNotUTF8     = errors.New("the text is not UTF-8: save the file as UTF-8, or name its encoding, as in --encoding windows-1252")
	errOldWorkbook = errors.New("this is an .xls workbook, or one with a password: save it as .xlsx or CSV, without a password")
)

// The first bytes of the formats that are not text.
const (
	zipMagic         = "PK\x03\x04"
	parquetMagic     = "PAR1"
	oldWorkbookMagic = "\xd0\xcf\x11\xe0"
)

// open starts reading the input, and finds out whether it is text.
func (j *importJob) open(input io.Reader) error {
	j.input = newReplayReader(input)
	content, gzipped, err := decompressed(j.input)
	if err != nil {
		return err
	}
	buffered := bufio.NewReader(content)
	head, err := buffered.Peek(len(zipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	j.content = buffered
	switch magic := string(head); magic {
	case oldWorkbookMagic:
		return errOldWorkbook
	case zipMagic, parquetMagic:
		j.magic = magic
		if gzipped {
			j.unpacked = newReplayReader(buffered)
		}
	}
	return nil
}

func (j *importJob) close() {
	j.input.close()
	j.unpacked.close()
}

// again gives the decompressed content from its start.
func (j *importJob) again() (io.Reader, error) {
	whole, err := j.input.whole()
	if err != nil {
		return nil, err
	}
	content, _, err := decompressed(whole)
	return content, err
}

// text makes content UTF-8. A byte order mark outranks the user's choice.
func (j *importJob) text(content io.Reader) io.Reader {
	if j.encoding == nil {
		return content
	}
	return transform.NewReader(content, unicode.BOMOverride(j.encoding.NewDecoder()))
}

// checkedText is text for the parsers that would replace a byte that is not UTF-8 without a word.
func (j *importJob) checkedText(content io.Reader) io.Reader {
	return transform.NewReader(j.text(content), transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))
}

// records reads the rows in content, which is j.content or comes from again.
func (j *importJob) records(content io.Reader, columns []records.Column) (records.Reader, error) {
	if j.magic == "" {
		return records.Open(j.text(content), j.format, columns)
	}
	from := j.input
	if j.unpacked != nil {
		from = j.unpacked
	}
	whole, err := from.whole()
	if err != nil {
		return nil, err
	}
	if j.magic == zipMagic {
		return records.OpenWorkbook(whole, columns)
	}
	return records.OpenParquet(whole, columns)
}
