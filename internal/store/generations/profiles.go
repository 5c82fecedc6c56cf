package generations

import (
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

var idColumn = clickhouse.Field("entity", func(e *entity.Entity) *string { return (*string)(&e.ID) })

// profileColumns both writes and reads derived_profiles.
var profileColumns = []clickhouse.Column[entity.Entity]{
	idColumn,
	clickhouse.SharedField("kind", func(e *entity.Entity) *fact.Kind { return &e.Kind }),
	clickhouse.Field("absent", func(e *entity.Entity) *bool { return &e.Absent }),
	clickhouse.Field("alias_of", func(e *entity.Entity) *string { return (*string)(&e.AliasOf) }),
	clickhouse.TextsField("aliases", func(e *entity.Entity) *[]fact.ID { return &e.Aliases }),
	clickhouse.Field("name", func(e *entity.Entity) *string { return &e.Name }),
	clickhouse.Field("description", func(e *entity.Entity) *string { return &e.Description }),
	clickhouse.Field("url", func(e *entity.Entity) *string { return &e.URL }),
	clickhouse.Field("version", func(e *entity.Entity) *string { return &e.Version }),
	clickhouse.SharedField("status", func(e *entity.Entity) *fact.Status { return &e.Status }),
	clickhouse.TextsField("tags", func(e *entity.Entity) *[]string { return &e.Tags }),
	clickhouse.Field("provider", func(e *entity.Entity) *string { return &e.Provider }),
	clickhouse.TextsField("sources", func(e *entity.Entity) *[]fact.Source { return &e.Sources }),
	clickhouse.Field("first_seen_at", func(e *entity.Entity) *time.Time { return &e.FirstSeenAt }),
	clickhouse.Field("corrected", func(e *entity.Entity) *bool { return &e.Corrected }),
	clickhouse.Field("search_text", func(e *entity.Entity) *string { return &e.UnshownText }),
	clickhouse.JSONField("traits", func(e *entity.Entity) *entity.Traits { return &e.Traits }),
}

// eachProfile reads rows of profileColumns. The entity that take gets is overwritten by the next.
func eachProfile(take func(*entity.Entity)) func(driver.Rows) error {
	return clickhouse.Scanner(profileColumns, func(e *entity.Entity) {
		if !e.Exists() {
			take(&entity.Entity{ID: e.ID, Kind: e.Kind, Absent: e.Absent, AliasOf: e.AliasOf})
			return
		}
		e.SetSearchText(e.UnshownText)
		take(e)
	})
}
