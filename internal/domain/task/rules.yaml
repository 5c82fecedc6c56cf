# The built-in task rules. docs/running/listings.md explains the notation; an operator's own rules use the same.
- id: pdf-extraction
  name: PDF extraction
  category: document-workflows
  covers: Getting structured data out of PDFs
  match:
    - pdf + extract | extracting | extraction | extractor | parse | parsing | parser | ocr
    - pdf to json | pdf to markdown | pdf to text | pdf to csv | pdf into json | pdf into markdown | read pdf | reading pdf | pdf reader
  unless: [generate pdf, pdf generation, export pdf, to pdf, as pdf]

- id: crm-records
  name: CRM records
  category: sales-and-crm
  covers: Reading and updating CRM records
  match:
    - crm + record | contact | lead | deal | pipeline | account | manage | update | read | query | data | access
    - salesforce | hubspot | pipedrive | attio + record | contact | lead | deal | opportunity | soql | data

- id: calendar-events
  name: Calendar events
  category: scheduling
  covers: Managing calendar events
  match:
    - calendar + event | meeting | appointment | availability | schedule | scheduling | manage | managing | caldav
    - google calendar | outlook calendar | meeting scheduling | schedule meeting | book meeting | book appointment
  unless: [economic calendar, earnings calendar, lunar calendar, content calendar, chinese calendar]

- id: email
  name: Email
  category: communication
  covers: Reading, drafting and sending email
  match:
    - email | e mail + send | sending | draft | drafting | compose | reply | inbox | mailbox
    - read email | reading email | search email | manage email | email management | email capability
    - gmail | imap | outlook mail
  unless: [email verification, email validation, verify email, validate email, email finder, find email]

- id: social-posts
  name: Social posts
  category: communication
  covers: Drafting and publishing social posts
  match:
    - social media | twitter | linkedin | bluesky | mastodon | instagram | facebook + publish | publishing | posting | draft | schedule post | create post
    - post tweet | send tweet | create tweet | post to x | post to twitter | post to linkedin | post to bluesky | post to mastodon | post on x
  unless: [ad, advertising, job posting]

- id: database-query
  name: Database questions
  category: data-and-analytics
  covers: Asking a database in plain language, or querying it through an assistant
  match:
    - text2sql | nl2sql | text to sql | run sql | execute sql | sql query
    - database | sql | mongodb | postgres | postgresql | mysql | sqlite + natural language | plain language | plain english
    - postgres | postgresql | mysql | mariadb | sqlite | mongodb | clickhouse | bigquery | snowflake | duckdb | motherduck | redshift | mssql | sql server | sql database
    - supabase | couchbase | neo4j | trino | turso | cassandra | dynamodb | cockroachdb | elasticsearch | opensearch | influxdb | oracle database | mcp redis | redis mcp
    - manage database | manage your database | your database | database schema | database management | database access | for database
    - query database | querying database | database query | query any database | querying any database | query your database
  unless: [documentation, docs, vector database, sql injection, memory, inventory, stored in, backed by, powered by, best practice]

- id: spreadsheets
  name: Spreadsheets
  category: data-and-analytics
  covers: Reading and updating spreadsheets
  match:
    - google sheets | airtable | excel mcp | mcp excel | workbook | worksheet
    - spreadsheet | excel | xlsx + read | reading | write | writing | update | edit | editing | manage | create | automate | automation | cell | formula

- id: browser-automation
  name: Browser automation
  category: web-research-and-automation
  covers: Driving a browser
  match:
    - browser automation | headless browser | browser control | control browser | automate browser | cloud browser | cloud based browser | chrome devtools
    - browser | chrome | chromium | firefox + automate | automating | click | navigate | playwright | puppeteer | selenium
    - playwright mcp | mcp playwright | playwright tool | playwright server | puppeteer mcp | mcp puppeteer | selenium mcp | mcp selenium | browser use | browserbase

- id: web-search
  name: Web search
  category: web-research-and-automation
  covers: Searching the web, with sources
  match:
    - web search | search the web | searching the web | search web | search the internet | internet search | google search | serp | searxng
    - brave | duckduckgo | bing | tavily | kagi | exa | perplexity + search
  unless: [search console]

- id: code-repositories
  name: Code repositories
  category: developer-research
  covers: Working with issues and pull requests
  match:
    - pull request | merge request
    - github | gitlab | bitbucket | gitea | forgejo + issue | pr | manage repository | repository management | manage repo | managing repo
    - git + commit | branch | diff | manage repository | operation
    - mcp bitbucket | bitbucket mcp | gitlab mcp | gitea mcp | forgejo mcp | mcp gitlab | mcp git | git mcp

- id: observability
  name: Observability
  category: developer-research
  covers: Looking into errors and incidents
  match:
    - error tracking | error monitoring | incident management | promql | logql | stack trace
    - sentry | datadog | grafana | pagerduty | prometheus | dynatrace | new relic | bugsnag | rollbar | opentelemetry | splunk | honeycomb | graylog | loki | signoz | raygun | victoriametrics | victorialogs | victoriatraces | jaeger | zabbix | uptime kuma
    - observability | monitoring | metric + log | trace | incident | error
  unless: [prompt, blockchain]

- id: cloud-infrastructure
  name: Cloud infrastructure
  category: developer-research
  covers: Inspecting and managing cloud resources
  match:
    - kubernetes | k8s | openshift + cluster | pod | resource | manage | management | managing
    - aws | azure | gcp | google cloud | cloudflare | digitalocean | hetzner + resource | infrastructure | provision | instance
    - cloud infrastructure | cloud resource | terraform | pulumi | argocd | kubectl | kubernetes mcp | kubernetes deployment | gcp environment | serverless function
  unless: [azure devops, documentation, docs]

- id: documentation-search
  name: Documentation search
  category: developer-research
  covers: Searching official technical documentation
  match:
    - documentation | docs + search | searching | lookup | look up | retrieval | retrieve | up to date | code example | code sample | provider | offline
    - access + documentation
    - documentation mcp | docs mcp | documentation server | official documentation | official docs | sdk documentation | library documentation | library docs | developer documentation | framework documentation | technical documentation | docs for
  unless: [google docs, clickup, notion, generate documentation, documentation generation, your docs]

- id: payments-invoices
  name: Payments and invoices
  category: payments-and-billing
  covers: Invoicing and taking payments
  match:
    - invoicing | create invoice | send invoice | issue invoice | manage invoice | payment link | accept payment | take payment | process payment | payment processing | payment gateway | usdc payment | send payment
    - stripe | paypal | adyen | razorpay | mollie + payment | invoice | refund | checkout
  unless: [extract invoice]

- id: transcription
  name: Transcription
  category: media-and-language
  covers: Transcribing audio and meetings
  match:
    - transcribe | transcribing | speech to text | audio to text
    - transcription + audio | speech | meeting | video | voice | call | podcast | recording | whisper
    - meeting transcript
    - transcript + youtube | video | podcast

- id: translation
  name: Translation
  category: media-and-language
  covers: Translating text and documents
  match:
    - translate | translating | translation + text | document | pdf | language | multilingual | localization | subtitle
    - deepl | machine translation | translation service | translation api
  unless: [natural language, sql, programming language, tool call, bible]

- id: project-tracking
  name: Project tracking
  category: project-management
  covers: Tracking tasks and tickets
  match:
    - issue tracking | issue tracker | task management | task tracking | task manager | project tracking | kanban | work item
    - jira | trello | asana | clickup | todoist | basecamp | wrike | youtrack | redmine
    - manage task | track task | manage ticket | create ticket | project management | project planning | todo list | to do list | track issue
  unless: [xcode, unity, godot]

- id: chat
  name: Chat and messaging
  category: communication
  covers: Reading and sending messages in chat, by SMS or by phone
  match:
    - slack | discord | telegram | whatsapp | microsoft teams | mattermost | wechat | imessage + message | messaging | channel | chat | workspace | bot | send
    - slack mcp | discord mcp | telegram mcp | whatsapp mcp | mcp slack | mcp discord | mcp telegram | send sms | sms message | phone call | voice call

- id: social-data
  name: Social media data
  category: communication
  covers: Reading posts, profiles and trends on social media
  match:
    - twitter | tweet | reddit | instagram | tiktok | linkedin | bluesky | youtube | farcaster + post | profile | comment | search | data | analytics | trending | thread
    - hacker news | hackernews
  unless: [ad, advertising, docs, documentation, transcript]

- id: weather
  name: Weather
  category: everyday-information
  covers: Getting current weather, forecasts and warnings
  match:
    - weather | air quality | 天气
  unless: [random weather]

- id: maps
  name: Maps and places
  category: everyday-information
  covers: Finding places, coordinates and routes
  match:
    - geocode | geocoding | geolocation | geospatial | isochrone | openstreetmap | google maps | point of interest | driving direction | route planning | plan route | nearby place | arcgis
  unless: [code assist, documentation, sqlite]

- id: travel
  name: Travel
  category: everyday-information
  covers: Finding flights, trains, hotels and things to do
  match:
    - flight | hotel | train ticket | accommodation | vacation rental | tour + search | booking | book | reservation | price | availability | data
    - travel + itinerary | agent | planning | booking | destination | search
    - airbnb | public transport | public transit | bus arrival | train schedule | train timetable

- id: news
  name: News
  category: everyday-information
  covers: Getting news, headlines and feeds
  match:
    - latest news | news article | news search | search news | news feed | news api | news mcp | breaking news | top story | rss | get news | news headline
    - news + latest | headline | aggregator | aggregation | trending

- id: time
  name: Time and time zones
  category: everyday-information
  covers: Telling the time, and converting between time zones
  match:
    - current time | current date | utc time | time mcp | mcp time | convert time | time conversion | timezone conversion | world clock
  unless: [real time, demo time]

- id: shopping
  name: Shopping and commerce
  category: everyday-information
  covers: Searching products, and managing shops and orders
  match:
    - e commerce | ecommerce | shopify | woocommerce + product | order | store
    - product search | search product | gift card | price comparison | shopping cart

- id: health-data
  name: Health and fitness data
  category: everyday-information
  covers: Reading sleep, workouts and nutrition
  match:
    - workout | nutrition | strava | fitbit | garmin | oura | apple health | fitness

- id: sports-data
  name: Sports data
  category: everyday-information
  covers: Getting scores, schedules and statistics of sports
  match:
    - sport | baseball | basketball | football | soccer | nba | nfl | mlb | nhl | formula 1 + data | score | stat | statistic | standing | odds

- id: smart-home
  name: Smart home
  category: everyday-information
  covers: Controlling lights and other devices at home
  match:
    - home assistant | homeassistant | smart home | philips hue | homekit | home automation

- id: memory
  name: Memory
  category: knowledge
  covers: Storing what an assistant learns, and recalling it later
  match:
    - memory + persistent | recall | remember | long term | knowledge graph | session | conversation | semantic | llm | store | context
    - ai memory | your memory | agent memory | memory mcp | mcp memory | memory server | memory layer | memory system | memory bank | context storage | persistent context | persistent project context
  unless: [in memory, memory usage, memory leak, cpu]

- id: notes
  name: Notes and wikis
  category: knowledge
  covers: Reading and writing notes and wiki pages
  match:
    - obsidian | notion | joplin | evernote | logseq | hackmd | confluence | mediawiki | anytype | onenote | roam research | apple note | note taking | personal knowledge

- id: knowledge-search
  name: Searching your own documents
  category: knowledge
  covers: Searching a knowledge base or a vector store by meaning
  match:
    - knowledge base | vector database | vector store | vector search | retrieval augmented | agentic rag | rag system | rag server | document search | qdrant | pinecone | weaviate | milvus | chromadb
    - rag + document | semantic search | retrieval
  unless: [memory, documentation]

- id: research-papers
  name: Research papers
  category: knowledge
  covers: Searching papers, citations and clinical trials
  match:
    - arxiv | pubmed | semantic scholar | google scholar | openalex | crossref | biorxiv | zotero | clinical trial | clinicaltrials
    - academic | scientific | scholarly | biomedical + paper | literature | citation | publication
    - research paper | search paper

- id: reference-lookup
  name: Encyclopedias
  category: knowledge
  covers: Looking things up in Wikipedia and Wikidata
  match:
    - wikipedia | wikidata | encyclopedia

- id: files
  name: Files
  category: document-workflows
  covers: Reading, writing and finding files, on a disk or in cloud storage
  match:
    - filesystem | file system | file operation | file management | file manager | file search | manage file | list directory | file and folder | file and directory
    - dropbox | google drive | onedrive | sharepoint | nextcloud | egnyte | object storage | s3 bucket | webdav

- id: office-documents
  name: Documents and slides
  category: document-workflows
  covers: Creating and editing text documents and presentations
  match:
    - word document | docx | google docs | office document | powerpoint | pptx | google slides + create | creating | edit | editing | manipulate | manipulating | manipulation | generate | write
    - slide generator | presentation slide | create presentation | generate presentation | build presentation | slide deck

- id: file-conversion
  name: File conversion
  category: document-workflows
  covers: Converting files from one format to another
  match:
    - convert | converting | conversion | converter + file format | file type | between format | docx | epub
    - convert file | convert document | document conversion | file conversion | pandoc | markitdown

- id: web-scraping
  name: Web scraping
  category: web-research-and-automation
  covers: Fetching web pages and extracting their content
  match:
    - scrape | scraping | scraper | crawl | crawler | crawling | firecrawl
    - fetch | fetching | fetcher | extract | extracting | extraction + web page | webpage | web content | website | from the web | the web
    - fetch url | fetch a url | html to markdown | url to markdown
  unless: [prometheus]

- id: image-generation
  name: Image generation
  category: media-and-language
  covers: Making and editing images with a model
  match:
    - image generation | image generator | generate image | generating image | generate an image | create image | text to image | image editing | edit image | stable diffusion | dall e | midjourney
  unless: [docker, container, chart, diagram]

- id: image-analysis
  name: Image analysis
  category: media-and-language
  covers: Describing images, and reading text and objects in them
  match:
    - image recognition | image analysis | analyze image | describe image | object detection | computer vision | vision model | ocr | plate recognition

- id: video-generation
  name: Video generation
  category: media-and-language
  covers: Making and editing videos
  match:
    - video generation | generate video | create video | text to video | image to video | video editing | edit video | ffmpeg

- id: speech-synthesis
  name: Speech synthesis
  category: media-and-language
  covers: Turning text into speech
  match:
    - text to speech | tts | speech synthesis | voice cloning | generate speech | elevenlabs

- id: charts
  name: Charts and diagrams
  category: data-and-analytics
  covers: Drawing charts and diagrams
  match:
    - chart | diagram | plot + generate | generating | create | creating | render | draw | visualization
    - data visualization | mermaid | plantuml | excalidraw | drawio | mind mapping | mindmap
  unless: [helm, birth chart, natal chart]

- id: public-statistics
  name: Public statistics
  category: data-and-analytics
  covers: Getting economic and other official statistics
  match:
    - economic data | statistical data | statistical indicator | economic indicator | census | world bank | eurostat | oecd | data commons | datacommons | open data | government data

- id: calculation
  name: Calculation
  category: data-and-analytics
  covers: Doing arithmetic, algebra and statistics
  match:
    - calculator | arithmetic | linear algebra | symbolic math | mathematical expression | math operation | mathematical operation | wolfram alpha | sympy

- id: marketing-analytics
  name: Marketing and ads
  category: sales-and-crm
  covers: Managing ad campaigns, and analysing traffic and keywords
  match:
    - advertising | google ad | meta ad | facebook ad | ad campaign | campaign performance | google analytics | search console | seo | keyword research | backlink

- id: market-data
  name: Market data
  category: finance
  covers: Getting prices, filings and exchange rates of stocks, funds and currencies
  match:
    - stock | equity | forex | etf | mutual fund | commodity + price | quote | market | ticker | data | analysis | analyze | financial
    - exchange rate | currency conversion | sec filing | sec edgar | yahoo finance | financial statement | financial data | financial market | stock mcp
    - market data + finance | financial | trading
  unless: [in stock, stock photo, stock image, inventory]

- id: crypto-data
  name: Crypto and blockchains
  category: finance
  covers: Reading token prices, wallets and transactions, and trading on a blockchain
  match:
    - crypto | cryptocurrency | bitcoin + price | market | trading | wallet | transaction | exchange
    - blockchain | on chain | onchain | solana | ethereum | evm + data | wallet | transaction | token | balance | contract | account
    - defi | dex | defillama | blockscout | etherscan | coingecko | coinmarketcap | binance | token price

- id: personal-finance
  name: Banking and expenses
  category: finance
  covers: Reading bank accounts, budgets, expenses and books
  match:
    - bank account | expense | bookkeeping | quickbooks | xero | ynab | personal finance | accounting software | open banking

- id: code-execution
  name: Running code and commands
  category: developer-research
  covers: Running code in a sandbox, or commands in a shell
  match:
    - code execution | execute code | run code | code runner | code interpreter | run python | execute python | jupyter
    - shell command | terminal command | powershell command | bash command | command execution | ssh

- id: code-analysis
  name: Code search and analysis
  category: developer-research
  covers: Searching a codebase, and reviewing its quality
  match:
    - code search | code analysis | code review | code quality | code intelligence | codebase | static analysis | analyze code | linter | linting | language server

- id: security-scanning
  name: Security
  category: developer-research
  covers: Finding vulnerabilities, and looking up threats
  match:
    - vulnerability | cve | malware | threat intel | threat intelligence | security scan | security scanning | security analysis | security audit | penetration testing | pentest | virustotal | snyk | semgrep | appsec | shodan | malicious

- id: ci-and-testing
  name: Builds and tests
  category: developer-research
  covers: Running and inspecting builds, pipelines and tests
  match:
    - ci cd | jenkins | circleci | teamcity | buildkite | github action | xcodebuild | xcodebuildmcp
    - test case | test run | test coverage | test automation | test management | test workflow | failing test | run test

- id: design
  name: Design files
  category: developer-research
  covers: Reading designs and design systems
  match:
    - figma | penpot | design system | design token | ui component

- id: feature-flags
  name: Feature flags
  category: developer-research
  covers: Managing feature flags
  match:
    - feature flag | launchdarkly

- id: content-publishing
  name: Websites and blogs
  category: communication
  covers: Publishing articles and managing a site
  match:
    - wordpress | webflow | contentful | sitecore | kontent | strapi | drupal | headless cms | ghost cms | publish article | publish blog | blog post

- id: app-hosting
  name: App hosting
  category: developer-research
  covers: Deploying and managing apps on a hosting platform
  match:
    - vercel | netlify | heroku | hostinger | firebase | appwrite | railway mcp | deploy app | deploy application | deploy website | deploy to
  unless: [documentation, docs]

- id: debugging
  name: Debugging
  category: developer-research
  covers: Stepping through and profiling programs
  match:
    - debugger | breakpoint | cpu profiler | cpu profiling | xdebug | gdb | lldb

- id: device-control
  name: Computer and phone control
  category: web-research-and-automation
  covers: Driving a desktop or a mobile device
  match:
    - computer use | desktop automation | control your computer | mouse and keyboard | applescript | appium | mobile automation
    - android | ios + automation | emulator | adb
  unless: [browser]

- id: game-development
  name: Game and 3D development
  category: developer-research
  covers: Working in a game engine or a 3D editor
  match:
    - unreal engine | godot | blender | unity editor | unity engine | unity mcp | game engine

- id: data-pipelines
  name: Data pipelines
  category: data-and-analytics
  covers: Running and inspecting scheduled data jobs
  match:
    - data pipeline | etl | airflow | prefect | dagster | dbt | airbyte | fivetran

- id: company-data
  name: Company data
  category: sales-and-crm
  covers: Looking up companies in registers and business databases
  match:
    - company data | company database | company insight | company profile | company search | company registry | business registry | companies house | company enrichment
    - registry + legal entity

- id: surveys
  name: Forms and surveys
  category: sales-and-crm
  covers: Making forms and surveys, and reading their answers
  match:
    - survey | google forms | typeform | jotform

- id: recipes
  name: Recipes
  category: everyday-information
  covers: Finding and planning meals
  match:
    - recipe + cook | cooking | meal | ingredient | food | dish | generation | generate
    - meal planning | meal plan

- id: courses
  name: Courses and flashcards
  category: knowledge
  covers: Working with coursework and flashcards
  match:
    - anki | flashcard | canvas lms | moodle | coursework
    - course + assignment | grade

- id: structured-thinking
  name: Structured thinking
  category: knowledge
  covers: Prompting an assistant to reason step by step
  match:
    - sequential thinking | structured thinking | lateral thinking | chain of thought | extended reasoning | structured reasoning

- id: mcp-gateways
  name: MCP gateways and directories
  category: developer-research
  covers: Finding other MCP servers, or reaching many through one
  match:
    - mcp gateway | mcp hub | mcp router | multiple mcp server | other mcp server | aggregates multiple server | proxied server | tool discovery
    - mcp registry + search | discover | query | querying | information
