package facts

import (
	"context"
	"hash/crc32"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// HostShards is a set of the 64 shards into which the probers divide the hosts, a bit each.
type HostShards uint64

// ShardOfHost is the shard of a host, as outbound.Host names it. ServicesInShards has the same in SQL.
func ShardOfHost(host string) HostShards { return 1 << (crc32.ChecksumIEEE([]byte(host)) % 64) }

// listedHosts is SQL for each listing that a service ever had, with every host that service.CheckOf could take from it.
// It names a host as outbound.Host does, but only one in plain ASCII. For any other it gives an empty text.
const listedHosts = `
	WITH
		if(startsWith(entity, 'x402:'), [substring(entity, 6)], []) AS own_url,
		extractAll(details, '"(?:endpoint|url)":"([^"]*)') AS detail_urls,
		if(startsWith(entity, 'mcp:') AND has({operators:Array(String)}, source) AND NOT startsWith(url, 'https://github.com/'), [url], []) AS imported_url,
		arrayFilter(u -> match(u, '^https?://'), arrayMap(u -> lower(u), arrayConcat(own_url, detail_urls, imported_url))) AS urls,
		arrayMap(u -> extract(u, '^https?://([a-z0-9_-]+(?:[.][a-z0-9_-]+)*)[.]?(?::[0-9]+)?(?:[/?#]|$)'), urls) AS names,
		arrayMap(n -> match(n, '^(localhost|127([.]([1-9]?[0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5])){3})$'), names) AS on_loopback
	SELECT entity_hash, entity, on_loopback,
		arrayMap((u, n, loopback) -> multiIf(position(n, 'xn--') > 0, '', loopback, concat(n, extract(u, '^https?://[^/?#:]+(:[0-9]+)')), n),
			urls, names, on_loopback) AS hosts
	FROM (
		SELECT entity_hash, entity, source, url, details FROM listing_facts
		UNION ALL SELECT entity_hash, entity, source, url, details FROM listings_in_force WHERE corrected
	)
	WHERE match(entity, '^(mcp|x402|service):')`

// operatorSources are those whose URL can be an MCP server's endpoint.
var operatorSources = []string{string(fact.SourceReviewed), string(fact.SourceImport)}

// ServicesInShards finds the listed services whose host may be in one of the shards, each with all the shards that it may be in.
// That is every shard if ClickHouse cannot name the host, and one chosen by the id if the service has no URL.
func (s Store) ServicesInShards(ctx context.Context, wanted HostShards) (map[fact.ID]HostShards, error) {
	services := map[fact.ID]HostShards{}
	err := s.db.EachOnShards(ctx, clickhouse.Query{
		SQL: `WITH groupBitOrArray(arrayMap(host -> if(host = '', bitNot(toUInt64(0)), bitShiftLeft(toUInt64(1), CRC32(host) % 64)), hosts)) AS of_hosts
			SELECT any(entity), if(of_hosts = 0, bitShiftLeft(toUInt64(1), entity_hash % 64), of_hosts) AS possible
			FROM (` + listedHosts + `) GROUP BY entity_hash HAVING bitAnd(possible, {wanted:UInt64}) != 0`,
		Args: clickhouse.Args{"operators": operatorSources, "wanted": uint64(wanted)},
	}, func(rows driver.Rows) error {
		var id string
		var possible uint64
		err := rows.Scan(&id, &possible)
		services[fact.ID(id)] = HostShards(possible)
		return err
	})
	return services, err
}

// SampleOfHosts gives a few services of each of up to so many hosts on loopback, and of as many other hosts.
// It gives a few because some are never dialled. With only, it keeps to those hosts.
func (s Store) SampleOfHosts(ctx context.Context, hosts int, only []string) ([]fact.ID, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT DISTINCT arrayJoin(services) FROM (
			SELECT groupUniqArray(4)(entity) AS services
			FROM (` + listedHosts + `) ARRAY JOIN hosts AS host, on_loopback AS loopback
			WHERE host != '' AND (empty({only:Array(String)}) OR has({only:Array(String)}, host))
			GROUP BY host, loopback ORDER BY sipHash64(host) LIMIT {hosts:UInt32} BY loopback)`,
		Args: clickhouse.Args{"operators": operatorSources, "hosts": hosts, "only": only},
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}
