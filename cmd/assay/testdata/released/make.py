#!/usr/bin/env python3
"""Writes data.tar.gz, backup.tar.gz and answers.json with a released Assay:  make.py PATH/TO/assay

The files beside this script were made by release 6b5bdbc, and are not to be made again with a later one.
All the data is made up, and so is the key in answers.json. Only the stand-in servers below are contacted.
"""
import contextlib, datetime, gzip, http.server, json, os, pathlib, re, subprocess, sys, tarfile, tempfile, threading, time, urllib.request

ASSAY, HERE = os.path.abspath(sys.argv[1]), pathlib.Path(__file__).resolve().parent
WORK = tempfile.TemporaryDirectory()
os.chdir(WORK.name)
os.environ.update(ASSAY_DATA=WORK.name + "/data", ASSAY_RATE_LIMIT="0")
NOW = datetime.datetime.now(datetime.timezone.utc)
MONDAY = NOW.replace(hour=0, minute=0, second=0, microsecond=0) - datetime.timedelta(days=NOW.weekday() + 7)
WEEK = "%d-W%02d" % MONDAY.isocalendar()[:2]
# These are computed again or expire, so their rows are no promise.
NOT_KEPT = {"generations", "derived_profiles", "derived_windows", "derived_scores", "recorded_scores", "probe_weeks", "usage_counts", "goose_db_version"}


def day(n):
    return (MONDAY + datetime.timedelta(days=n, hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")


def offer(amount):
    return {"scheme": "exact", "network": "base", "maxAmountRequired": amount, "resource": PAID_URL,
            "asset": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "payTo": "0x" + "ab" * 20}


class StandIn(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, kind, body = 200, "application/json", None
        if self.path == "/quote":
            status, body = 402, {"x402Version": 1, "accepts": [offer("2500")]}
        elif self.path == "/mcp":
            status, body = 401, {}
        elif self.path == "/pricing":
            kind, body = "text/plain", "Pay with x402. A call costs $0.005."
        elif "discovery/resources" in self.path:
            items = [{"resource": PAID_URL, "type": "http", "x402Version": 1, "accepts": [offer("2000")], "lastUpdated": day(0)}]
            body = {"items": items if "offset=0" in self.path or "offset" not in self.path else [], "pagination": {"limit": 100, "offset": 0, "total": 1}}
        else:
            status, body = 404, {}
        text = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def stand_in(address):
    server = http.server.ThreadingHTTPServer((address, 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return "http://%s:%d" % server.server_address


# The paid service has a loopback address of its own, since one host gets few checks.
BASE, PAID_URL = stand_in("127.0.0.1"), stand_in("127.0.0.2") + "/quote"
PAID = "x402:" + PAID_URL


def run(*args):
    return subprocess.run([ASSAY, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def file(name, content):
    pathlib.Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def csv(kind, header, rows, *flags):
    run("import", kind, file(kind + ".csv", "\n".join([header, *rows]) + "\n"), *flags)


def wait_for(what, done):
    for _ in range(600):
        if done():
            return
        time.sleep(0.5)
    sys.exit("gave up waiting for " + what)


@contextlib.contextmanager
def serving(*flags):
    """Gives a function that asks GraphQL."""
    log = pathlib.Path("serve.log")
    process = subprocess.Popen([ASSAY, "serve", "--listen", "127.0.0.1:0", *flags], stdout=log.open("w"), stderr=subprocess.STDOUT)
    address = lambda: re.search(r"http://127\.0\.0\.1:\d+/graphql", log.read_text())

    def ask(query):
        headers = {"Content-Type": "application/json", "Authorization": "Bearer " + KEY}
        reply = json.load(urllib.request.urlopen(urllib.request.Request(address()[0], json.dumps({"query": query}).encode(), headers)))
        assert "errors" not in reply, reply
        return reply["data"]

    try:
        wait_for("the server", address)
        yield ask
    finally:
        process.terminate()
        process.wait()


def sql(query):
    """Asks with Assay's own login, while a server runs."""
    access = json.loads(pathlib.Path("data/access.json").read_text())
    headers = {"X-ClickHouse-User": "assay", "X-ClickHouse-Key": access["clickhouse_password"]}
    url = "http://127.0.0.1:%d/?database=assay&default_format=TSVRaw" % access["clickhouse_http_port"]
    return urllib.request.urlopen(urllib.request.Request(url, query.encode(), headers)).read().decode().splitlines()


KEY = run("keys", "create", "made-up", "--scope", "admin").strip()

# Checks come first, while every service is on the stand-in.
config = file("assay.yaml", """monitor: {location: lab, allow_loopback: true}
probes: {enabled: true}
evidence: {listings: [search.yaml], owned: ["service:search"]}
""")
file("search.yaml", f"""service: search
name: Made-up Search
url: {BASE}/
operations: [{{name: search, url: "{BASE}/quote", healthy: [402]}}]
price: {{amount: 0.005, currency: USD, per: call, url: "{BASE}/pricing"}}
statements: {{rails: {{values: [x402], url: "{BASE}/pricing", quote: Pay with x402}}}}
""")
run("import", "mcp-registry", file("registry.json", {"servers": [{
    "server": {"name": "example.made-up/tools", "description": "Made-up tools", "version": "1.0.0",
               "repository": {"url": "https://github.com/made-up/tools", "source": "github"}, "remotes": [{"type": "streamable-http", "url": BASE + "/mcp"}]},
    "_meta": {"io.modelcontextprotocol.registry/official": {"status": "active", "isLatest": True, "publishedAt": day(1), "updatedAt": day(1)}}}]}))
run("sync", "x402-payai", "--url", BASE, "--allow-loopback")
for source in "listings", "documents", "connections", "mcp-links", "admission":
    run("sync", source, "--config", config)
with serving("--config", config):
    wait_for("a check", lambda: sql("SELECT count() FROM terms_facts") != ["0"])
run("review", "admit", "github:made-up/tools", "--note", "looked at")

csv("entities", "entity,at,name,description,tags,status", [
    f'github:made-up/coder,{day(-2)},Coder,"Writes code, ünïcode too",capability:code-generation|license:mit,active',
    f"app:retired,{day(-2)},Retired,,,deprecated", f"service:api,{day(-2)},Some API,,,active"])
csv("signals", "entity,signal,at,value", [f"{entity},github_stars,{day(n)},{stars + 40 * n}" for n in (-1, 2, 6)
    for entity, stars in (("github:made-up/coder", 900), ("github:made-up/former", 300), ("app:retired", 50))])
csv("signals", "entity,signal,at,value", [f"github:made-up/coder,github_stars,{day(6)},2000"], "--correct", "mistyped")
csv("aliases", "entity,at,target", [f"github:made-up/former,{day(3)},github:made-up/renamed"])
csv("benchmarks", "entity,benchmark,at,score", [f"model:made-up/{name},{benchmark},{day(-1)},{score}" for benchmark in "abc" for name, score in (("large", 80), ("small", 40))])
csv("schedules", "entity,at,interval", [f"service:api,{day(-1)},daily"])
csv("probes", "entity,at,passed,status,latency_ms", [f"service:api,{day(n)},{n != 2},{500 if n == 2 else 200},{30 + n ** 4}" for n in (-1, 0, 1, 2, 4, 5, 6)])
csv("probes", "entity,at", [f"service:api,{day(5)}"], "--retract", "our own network was down")
csv("evidence", "entity,at,type,origin,source_url,claim,sample", [f"service:api,{day(1)},VENDOR_REPORTED,external,https://made-up.example/,fast,10 calls"])
run("import", "openrouter", "--at", day(-1), file("models.json", {"data": [
    {"id": "made-up/large", "name": "Large", "context_length": 8000, "pricing": {"prompt": "0.000002", "completion": "0.000004"}}]}))
run("import", "aider", "--at", day(1), file("aider.yml", "- {model: Big One, pass_rate_2: 50.5, test_cases: 225}\n- {model: Stray, pass_rate_2: 10, test_cases: 225}\n"))
run("import", "model-aliases", file("aliases.yaml", "Big One: made-up/large\n"))

with serving() as ask:
    ask('mutation {optOut(host: "quiet.example", reason: "asked by mail") {host}}')
    ask('mutation {sendFeedback(kind: IDEA, message: "more of it") {id}}')
    ask('mutation {reportCorrection(entity: "service:api", message: "a wrong name") {id}}')
    wait_for("the report", lambda: ask('{report(week: "%s") {week}}' % WEEK)["report"])
    wait_for("the feed", lambda: ask("{changes(types: [INDEX_REBALANCED]) {nodes {type}}}")["changes"]["nodes"])
    then, last = 'asOf: "%s"' % day(7), 'asOf: "%s"' % datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    queries = [
        "{entities(%s, filter: {kinds: [APPLICATION, FOUNDATION_MODEL]}) {nodes {id name description status tags aliases corrected score {value rank}}}}" % then,
        '{entity(id: "service:api", %s) {name availability {health passed failed expected missed passRate latencyP50Ms latencyP95Ms}'
        " corrections {fact factAt retracted reason} evidence {nodes {type claim {claim sample}}}}}" % then,
        '{entity(id: "%s", %s) {price {amount usd source} service {probes {at passed status location} termsHistory {at offers {network atomicAmount payTo}}}}}' % (PAID, last),
        '{entity(id: "mcp:example.made-up/tools", %s) {description version connection {outcome checkedAt}}}' % last,
        '{entity(id: "service:search", %s) {name reviewedListing {statedPrice {amount} documents {url outcome hash} statements {topic current {state values}}}}}' % last,
        '{candidate(id: "github:made-up/tools", %s) {verdict basis} unmatchedBenchmarks {nodes {model score}}}' % last,
        '{index(id: "TAPE-100", asOf: "%s") {value members {entity {id}} rebalances(weeks: 1) {at members came left narrative}}}' % day(6),
        '{report(week: "%s", revision: 1) {publishedAt headlines caveats checks {kind passed failed missed} figures(section: "latency") {key metric value}}}' % WEEK,
        "{changes(first: 5) {nodes {cursor type at entityId}}}",
        '{optOut(host: "quiet.example") {at reason} correctionReports {entityId message} feedback(day: "%s") {kind message}}' % NOW.strftime("%Y-%m-%d"),
    ]
    answers = {"key": KEY, "graphql": [{"query": query, "data": ask(query)} for query in queries], "tables": []}

# The API role changes no table.
with serving("--role", "api"):
    for table, rows in (line.split("\t") for line in sql("SELECT name, total_rows FROM system.tables WHERE database = 'assay' AND engine LIKE '%MergeTree' ORDER BY name")):
        assert rows != "0", table + " is empty"
        sql("OPTIMIZE TABLE %s FINAL" % table)
        if table not in NOT_KEPT:
            columns = ", ".join(sql("SELECT name FROM system.columns WHERE database = 'assay' AND table = '%s' AND default_kind IN ('', 'DEFAULT') ORDER BY position" % table))
            query = "SELECT toString(tuple(%s)) FROM %s" % (columns, table)
            rows = sql("SELECT lower(hex(SHA256(arrayStringConcat(arraySort(groupArray(*)), '\\n')))), count() FROM (%s)" % query)[0].split("\t")
            answers["tables"].append({"name": table, "columns": columns, "rows": int(rows[1]), "sha256": rows[0]})
    run("backup", "backup.tar")


def portable(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    assert not member.linkname.startswith("/"), member.name
    return None if "preprocessed_configs" in member.name else member


with tarfile.open(HERE / "data.tar.gz", "w:gz") as archive:
    archive.add("data/clickhouse", "clickhouse", filter=portable)
(HERE / "backup.tar.gz").write_bytes(gzip.compress(pathlib.Path("backup.tar").read_bytes(), mtime=0))
(HERE / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")
for name in "data.tar.gz", "backup.tar.gz":
    assert WORK.name.encode() not in gzip.decompress((HERE / name).read_bytes()), name + " names this machine's directory"
