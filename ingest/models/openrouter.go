package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/ingest/files/cell"
	"assay/ingest/signals"
	"assay/internal/domain/fact"
	"assay/internal/platform/digits"
)

const priceSignal signals.Name = "openrouter_price_blended"

// Catalogue is OpenRouter's list as facts.
type Catalogue struct {
	Listings []fact.Listing
	Prices   []fact.Reading
	Rows     int
	Folded   int // variants and aliases of a model
	Routers  int
	Unusable int
	Complete bool // no model can be missing from it
}

type catalogueRow struct {
	ID            string          `json:"id"`
	Slug          string          `json:"canonical_slug"`
	Name          string          `json:"name"`
	Description   string          `json:"description"`
	Created       json.RawMessage `json:"created"`
	ContextLength json.RawMessage `json:"context_length"`
	HuggingFaceID string          `json:"hugging_face_id"`
	Expires       string          `json:"expiration_date"`
	Architecture  struct {
		Input  []string `json:"input_modalities"`
		Output []string `json:"output_modalities"`
	} `json:"architecture"`
	Pricing struct {
		Prompt     json.RawMessage `json:"prompt"`
		Completion json.RawMessage `json:"completion"`
	} `json:"pricing"`
	AliasTarget struct {
		Slug string `json:"slug"`
	} `json:"alias_target"`
}

// DecodeCatalogue reads OpenRouter's reply as it stood at a moment.
func DecodeCatalogue(reply []byte, at time.Time) (Catalogue, error) {
	var list struct {
		Data  []json.RawMessage `json:"data"`
		Links struct {
			Next string `json:"next"`
		} `json:"links"`
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), reply)
	if err := cmp.Or(err, json.Unmarshal(text, &list)); err != nil {
		return Catalogue{}, fmt.Errorf("not OpenRouter's model list: %w", err)
	}
	if len(list.Data) == 0 {
		return Catalogue{}, errors.New(`not OpenRouter's model list: it has no rows under "data"`)
	}
	c := Catalogue{Rows: len(list.Data)}
	rows, variants := c.fold(list.Data)
	c.Complete = list.Links.Next == "" && c.Unusable == 0
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		listing := rows[id].listing(id, at)
		model := listing.Details.Model
		model.Variants = slices.Sorted(slices.Values(variants[id]))
		if model.InputPrice != nil {
			c.Prices = append(c.Prices, fact.Reading{Entity: id, At: at, Signal: string(priceSignal), Value: digits.Trim((*model.InputPrice + *model.OutputPrice) / 2)})
		}
		c.Listings = append(c.Listings, listing)
	}
	return c, nil
}

// fold picks one row for each model: its own, or a variant's if it has no other.
func (c *Catalogue) fold(data []json.RawMessage) (rows map[fact.ID]catalogueRow, variants map[fact.ID][]string) {
	rows, variants = map[fact.ID]catalogueRow{}, map[fact.ID][]string{}
	for _, raw := range data {
		var row catalogueRow
		err := json.Unmarshal(raw, &row)
		alias := strings.HasPrefix(row.ID, "~")
		base, _, variant := strings.Cut(cmp.Or(row.AliasTarget.Slug, row.ID), ":")
		id, idErr := fact.ParseID("model:" + base)
		switch {
		case err != nil || idErr != nil:
			c.Unusable++
			continue
		case id.Provider() == "openrouter":
			c.Routers++
			continue
		case alias || variant:
			c.Folded++
			variants[id] = append(variants[id], row.ID)
		}
		if other, seen := rows[id]; !alias && (!seen || row.ID < other.ID) { // a model's own id sorts before its variants'
			rows[id] = row
		}
	}
	return rows, variants
}

func (row catalogueRow) listing(id fact.ID, at time.Time) fact.Listing {
	model := &fact.ModelDetails{
		Slug:            fact.Clip(row.Slug, fact.MaxLabelLength),
		InputModalities: row.Architecture.Input, OutputModalities: row.Architecture.Output,
	}
	if tokens := amountIn(row.ContextLength); tokens > 0 && tokens <= math.MaxInt32 {
		model.ContextLength = new(int(tokens))
	}
	if released, err := cell.Time(strings.Trim(string(row.Created), `"`), ""); err == nil && released.After(fact.Earliest) && released.Before(endOfTime) {
		model.ReleasedAt = released.UTC()
	}
	name := row.Name
	if _, variant, is := strings.Cut(row.ID, ":"); is {
		name = strings.TrimSuffix(name, " ("+variant+")")
	} else {
		model.InputPrice, model.OutputPrice = row.prices()
	}
	listing := fact.Listing{
		Entity: id, At: at, Source: fact.SourceOpenRouter, Status: fact.Active, URL: "https://openrouter.ai/" + id.Name(),
		Name: fact.Clip(name, fact.MaxNameLength), Description: fact.Clip(row.Description, fact.MaxDescriptionLength),
	}
	if expiry, err := time.Parse(time.DateOnly, row.Expires); err == nil && !at.Before(expiry) {
		listing.Status = fact.Deprecated
	}
	listing.Details.Model = model
	if hub, err := fact.ParseID("hf:" + row.HuggingFaceID); err == nil {
		listing.Details.Links = []fact.ID{hub}
	}
	return listing
}

// amountIn is 0 for anything but a number, so that an odd field does not cost its model.
func amountIn(raw json.RawMessage) float64 {
	return *cmp.Or(number(strings.Trim(string(raw), `"`)), new(0.0))
}

// prices are per million tokens. A negative one is unknown, and a model with none above zero is not sold by the token.
func (row catalogueRow) prices() (input, output *float64) {
	in, inKnown := perMillion(row.Pricing.Prompt)
	out, outKnown := perMillion(row.Pricing.Completion)
	if !inKnown || !outKnown || in+out == 0 {
		return nil, nil
	}
	return &in, &out
}

func perMillion(raw json.RawMessage) (float64, bool) {
	const maxDigits = 40 // also of the exponent's value, which the conversion would spell out
	price, err := decimal.NewFromString(strings.Trim(string(raw), `"`))
	if err != nil || price.IsNegative() || len(raw) > maxDigits || max(price.Exponent(), -price.Exponent()) > maxDigits {
		return 0, false
	}
	return price.Shift(6).InexactFloat64(), true
}
