package clickhouse

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// frontView is made last, and its comment says what the front was made from.
const frontView = "cluster_front"

// relation is a table or view of a shard database.
type relation struct {
	name, engine, comment string
	definition            string // its CREATE statement
	perEntity             bool   // it has an entity_hash
}

func (r relation) isTable() bool { return strings.HasSuffix(r.engine, "MergeTree") }

// distributed relations are read on the shards. A view of facts in force is among them,
// since a fact and its corrections have one entity_hash.
func (r relation) distributed() bool {
	return r.isTable() || r.perEntity && strings.HasSuffix(r.name, "_in_force")
}

// relations lists the migrations' tables and views.
func (db *DB) relations(ctx context.Context) ([]relation, error) {
	return SelectAll(ctx, db, Query{
		SQL: `SELECT name, engine, comment, create_table_query,
				toBool(name IN (SELECT table FROM system.columns WHERE database = currentDatabase() AND name = 'entity_hash'))
			FROM system.tables
			WHERE database = currentDatabase() AND (engine = 'View' OR endsWith(engine, 'MergeTree')) AND name NOT IN {own:Array(String)}
			ORDER BY name`,
		Args: Args{"own": []string{goose.DefaultTablename, assignmentView}},
	}, func(r *relation) []any { return []any{&r.name, &r.engine, &r.comment, &r.definition, &r.perEntity} })
}

// buildFront mirrors this shard database, as the migrations left it, in the host's front. So whatever
// a migration does, ALTER included, needs no second statement for clusters.
func (db *DB) buildFront(ctx context.Context, front *DB, cluster string, own shardAssignment) error {
	var wanted, built string
	err := db.ScanOne(ctx, Query{
		SQL: `SELECT concat('Schema ', toString(max(version_id)), ' of the cluster ', {cluster:String}),
			ifNull((SELECT any(comment) FROM system.tables WHERE database = {front:String} AND name = {view:String}), '') FROM ` + goose.DefaultTablename,
		Args: Args{"cluster": cluster, "front": front.database, "view": frontView},
	}, &wanted, &built)
	if err != nil || built == wanted {
		return err
	}
	statements, err := db.frontStatements(ctx, front.database, cluster, own)
	statements = append(statements, fmt.Sprintf(`CREATE OR REPLACE VIEW %s.%s AS SELECT %s AS cluster COMMENT %s`,
		identifier(front.database), frontView, Literal(cluster), Literal(wanted)))
	for i := 0; i < len(statements) && err == nil; i++ {
		if err = front.conn.Exec(ctx, statements[i]); err != nil {
			err = fmt.Errorf("%.80s: %w", statements[i], err)
		}
	}
	return err
}

func (db *DB) frontStatements(ctx context.Context, front, cluster string, own shardAssignment) (statements []string, err error) {
	relations, err := db.relations(ctx)
	if err != nil {
		return nil, err
	}
	columns, err := db.frontColumns(ctx)
	if err != nil {
		return nil, err
	}
	var views []relation
	for _, r := range relations {
		if !r.distributed() {
			views = append(views, r)
			continue
		}
		key := "0" // a small table is whole on one shard
		if r.perEntity {
			key = "entity_hash"
		}
		if r.isTable() {
			from, until, total := own.slots()
			statements = append(statements, fmt.Sprintf(`ALTER TABLE %s.%s ADD CONSTRAINT IF NOT EXISTS on_its_shard CHECK %s %% %d BETWEEN %d AND %d`,
				identifier(db.database), identifier(r.name), key, total, from, int64(until)-1))
		}
		statements = append(statements, fmt.Sprintf(`CREATE OR REPLACE TABLE %s.%s (%s) ENGINE = Distributed(%s, %s, %s, %s) COMMENT %s`,
			identifier(front), identifier(r.name), strings.Join(columns[r.name], ", "),
			Literal(cluster), Literal(db.database), Literal(r.name), key, Literal(r.comment)))
	}
	// ClickHouse keeps a view with the database's name before each table, but not before a parameterised view.
	inShard := regexp.MustCompile(`(?:\b` + regexp.QuoteMeta(db.database) + `|` + regexp.QuoteMeta(identifier(db.database)) + `)\.`)
	for _, view := range sourcesFirst(views) {
		definition := inShard.ReplaceAllLiteralString(view.definition, identifier(front)+".")
		statements = append(statements, strings.Replace(definition, "CREATE VIEW", "CREATE OR REPLACE VIEW", 1))
	}
	return statements, nil
}

// frontColumns defines each relation's columns. Distributed does not send on a MATERIALIZED column,
// so making a time stamp one leaves it to the shard's clock, as Watermark needs. An ALIAS is left to the shard too.
func (db *DB) frontColumns(ctx context.Context) (map[string][]string, error) {
	type column struct{ table, name, definition, comment string }
	all, err := SelectAll(ctx, db, Query{SQL: `
		SELECT table, name, concat(type, ' ',
			if(default_kind = 'ALIAS' OR position(default_expression, 'now64(') > 0, 'MATERIALIZED', default_kind), ' ', default_expression), comment
		FROM system.columns WHERE database = currentDatabase() ORDER BY table, position`,
	}, func(c *column) []any { return []any{&c.table, &c.name, &c.definition, &c.comment} })
	columns := map[string][]string{}
	for _, c := range all {
		columns[c.table] = append(columns[c.table], identifier(c.name)+" "+c.definition+" COMMENT "+Literal(c.comment))
	}
	return columns, err
}

// sourcesFirst puts each view after those that it reads.
func sourcesFirst(views []relation) []relation {
	var ordered []relation
	seen := map[string]bool{}
	var add func(relation)
	add = func(view relation) {
		if seen[view.name] {
			return
		}
		seen[view.name] = true
		for _, source := range sourceOfView.FindAllStringSubmatch(view.definition, -1) {
			if i := slices.IndexFunc(views, func(r relation) bool { return r.name == source[1] }); i >= 0 {
				add(views[i])
			}
		}
		ordered = append(ordered, view)
	}
	for _, view := range views {
		add(view)
	}
	return ordered
}

var sourceOfView = regexp.MustCompile("(?:FROM|JOIN|IN) \\(?`?(?:[^ (]+\\.)?(\\w+)")
