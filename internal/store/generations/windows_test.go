package generations

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/store/clickhouse"
)

func TestEveryFieldOfAWindowIsStored(t *testing.T) {
	cells := func(row *windowRow) []any {
		return clickhouse.Mapped(windowColumns, func(c clickhouse.Column[windowRow]) any { return c.Cell(row) })
	}
	for i := range reflect.TypeFor[entity.Window]().NumField() {
		var row windowRow
		window := reflect.ValueOf(&row.Window).Elem()
		switch field := window.Field(i); field.Kind() {
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
		case reflect.String:
			field.SetString("x")
		default:
			field.Set(reflect.ValueOf(1).Convert(field.Type()))
		}
		require.NotEqual(t, cells(&windowRow{}), cells(&row), "windowColumns lacks %s", window.Type().Field(i).Name)
	}
}
