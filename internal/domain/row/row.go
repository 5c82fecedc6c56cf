// Package row holds an entity in the packed form in which a process keeps all of them, and filters and orders such rows.
//
// A row takes about a third of an entity's memory, and leaves the garbage collector three objects to look at in place of some twenty.
// Its fields and figures are read without unpacking it.
package row

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"sync"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/packed"
)

// Row never changes. Two rows of equal entities are equal.
type Row struct {
	ID   fact.ID
	Hash uint64 // of the id

	profile, window part // a new probe replaces only the second, which is empty for a scored entity
	kind            uint8
	absent, shown   bool
}

// part has a bit for each figure that is known, those figures, each field's number and text, a 0, and the packed value.
type part string

const maskBytes = 8

var (
	profiles = packed.For[entity.Entity]()
	windows  = packed.For[entity.Window]()
	writers  = sync.Pool{New: func() any { return &writer{Writer: packed.Writer{Dictionary: commonWords}} }}
)

// Of packs an entity.
func Of(e *entity.Entity) *Row {
	profile := *e
	profile.Window = nil
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.begin(profileFigures(e))
	w.profileFields(e)
	w.Uint(0)
	profiles.Write(&w.Writer, &profile)
	r := &Row{Hash: e.ID.Hash(), profile: part(w.Bytes), kind: uint8(slices.Index(fact.Kinds, e.Kind) + 1), absent: e.Absent, shown: e.Shown()}
	r.ID = fact.ID(r.Text(ID))
	if e.Window != nil {
		r.window = w.window(e.Window)
	}
	return r
}

// Absent is the row of an id that has no fact in force.
func Absent(id fact.ID) *Row { return Of(&entity.Entity{ID: id, Kind: id.Kind(), Absent: true}) }

// WithWindow gives a row that shares all but the window.
func (r *Row) WithWindow(window *entity.Window) *Row {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	next := *r
	next.window = w.window(window)
	return &next
}

// Entity unpacks the row. Each call gives a new copy. A nil row gives nil.
func (r *Row) Entity() *entity.Entity {
	if r == nil {
		return nil
	}
	e := profiles.Read(r.profile.value())
	if r.window != "" {
		e.SetWindow(r.Window())
	}
	return e
}

// Entities unpacks each of the rows.
func Entities(rows []*Row) []*entity.Entity {
	entities := make([]*entity.Entity, len(rows))
	for i, r := range rows {
		entities[i] = r.Entity()
	}
	return entities
}

// Window unpacks the window alone. It is nil for an entity without one.
func (r *Row) Window() *entity.Window {
	if r.window == "" {
		return nil
	}
	return windows.Read(r.window.value())
}

// Kind is the entity's.
func (r *Row) Kind() fact.Kind {
	if r.kind == 0 {
		return ""
	}
	return fact.Kinds[r.kind-1]
}

// IsAbsent is true for an id without facts.
func (r *Row) IsAbsent() bool { return r.absent }

// Shown is whether the API and pages show the entity.
func (r *Row) Shown() bool { return r.shown }

// Measured is true for a service, which has a window.
func (r *Row) Measured() bool { return r.window != "" }

// SameProfile tells whether two rows differ at most in their windows.
func (r *Row) SameProfile(other *Row) bool { return r.profile == other.profile }

// StoredIDs lists the ids under which the entity's facts are stored, its own first.
func (r *Row) StoredIDs() []fact.ID {
	ids := []fact.ID{r.ID}
	for alias := range r.Texts(Alias) {
		ids = append(ids, fact.ID(alias))
	}
	return ids
}

// Figure gives one of the entity's numbers, if it has it.
func (r *Row) Figure(f Figure) (value float64, known bool) {
	p := r.profile
	if f.OfWindow() {
		p = r.window
	}
	mask := p.mask()
	if mask&(1<<f) == 0 {
		return 0, false
	}
	return packed.FloatAt(string(p), maskBytes+8*bits.OnesCount64(mask&(1<<f-1))), true
}

// Value is Figure, with nil for one that is unknown.
func (r *Row) Value(f Figure) *float64 {
	if value, known := r.Figure(f); known {
		return &value
	}
	return nil
}

// Texts yields the entity's values of a field.
func (r *Row) Texts(f Field) iter.Seq[string] {
	return func(yield func(string) bool) {
		if f == Kind {
			yield(string(r.Kind()))
			return
		}
		p := r.profile
		if f.OfWindow() {
			p = r.window
		}
		if p == "" {
			return
		}
		reader := p.fields()
		for field := Field(reader.Uint()); field != 0 && field <= f; field = Field(reader.Uint()) {
			if text := reader.Text(); field == f && !yield(text) {
				return
			}
		}
	}
}

// Text is the first of Texts, or empty.
func (r *Row) Text(f Field) string {
	for text := range r.Texts(f) {
		return text
	}
	return ""
}

// Is tells whether a field of yes or no says yes.
func (r *Row) Is(f Field) bool { return r.Text(f) == yes }

func (p part) mask() uint64 {
	if p == "" {
		return 0
	}
	return binary.LittleEndian.Uint64([]byte(p[:maskBytes]))
}

func (p part) fields() packed.Reader {
	return packed.Reader{Data: string(p), At: maskBytes + 8*bits.OnesCount64(p.mask()), Dictionary: commonWords}
}

func (p part) value() packed.Reader {
	reader := p.fields()
	for reader.Uint() != 0 {
		reader.Text()
	}
	return reader
}

// Sharing gives an equal row that takes no memory for a profile that the other has too.
func (r *Row) Sharing(other *Row) *Row {
	switch {
	case other == nil || !r.SameProfile(other):
		return r
	case r.window == other.window:
		return other
	}
	shared := *other
	shared.window = r.window
	return &shared
}
