package export

import (
	"bytes"
	"context"
	"encoding/json"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analyst"
	"assay/internal/store/analytics"
)

// Forbidden is an export that only an administrator may have.
type Forbidden struct{ error }

// planView is for administrators, since a view can hold what the API keeps from the public, such as the facts of deleted entities.
func (r Request) planView(name string, entities row.Set) (analytics.Export, error) {
	if !r.Operator {
		return analytics.Export{}, Forbidden{fact.Refuse("exporting %s needs a key with the scope admin", name)}
	}
	selection, err := r.selection(entities)
	view := &analytics.View{Name: name, IDs: selection.IDs}
	if r.From != "" {
		view.From = selection.From
	}
	if r.To != "" {
		view.To = selection.To
	}
	if err == nil && view.OfMoment() && (r.To == "" || r.From != "") {
		err = fact.Refuse("%s is of one moment: give that as to, and leave out from", name)
	}
	return analytics.Export{View: view}, err
}

// described asks the database for a view's columns, so that every view is exported without a list of them here.
func described(ctx context.Context, db Runner, view analytics.View) (analytics.Export, error) {
	var text bytes.Buffer
	query := analyst.Query{SQL: view.Describe(), Format: "JSONEachRow", Settings: map[string]string{"output_format_json_array_of_rows": "1"}}
	if err := db.Run(ctx, query, &text); err != nil {
		return analytics.Export{}, err
	}
	var columns []analytics.ViewColumn
	if err := json.Unmarshal(text.Bytes(), &columns); err != nil {
		return analytics.Export{}, err
	}
	return view.Export(columns)
}
