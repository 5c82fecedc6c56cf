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
  covers: Asking a database in plain language
  match:
    - text2sql | nl2sql | text to sql | run sql | execute sql | sql query
    - database | sql | mongodb | postgres | postgresql | mysql | sqlite + natural language | plain language | plain english
    - postgres | postgresql | mysql | mariadb | sqlite | mongodb | clickhouse | bigquery | snowflake | duckdb | sql server | sql database + query | querying
    - query database | querying database | database query | query any database | querying any database | query your database
  unless: [documentation, vector database, sql injection]

- id: spreadsheets
  name: Spreadsheets
  category: data-and-analytics
  covers: Reading and updating spreadsheets
  match:
    - google sheets
    - spreadsheet | excel | xlsx + read | reading | write | writing | update | edit | editing | manage | create | automate | automation | cell | formula

- id: browser-automation
  name: Browser automation
  category: web-research-and-automation
  covers: Driving a browser
  match:
    - browser automation | headless browser | browser control | control browser | automate browser | cloud browser | cloud based browser | chrome devtools
    - browser | chrome | chromium | firefox + automate | automating | click | navigate | playwright | puppeteer | selenium

- id: web-search
  name: Web search
  category: web-research-and-automation
  covers: Searching the web, with sources
  match:
    - web search | search the web | searching the web | search web | search the internet | internet search | google search | serp | searxng
    - brave | duckduckgo | bing | tavily | kagi + search
  unless: [search console]

- id: code-repositories
  name: Code repositories
  category: developer-research
  covers: Working with issues and pull requests
  match:
    - pull request | merge request
    - github | gitlab | bitbucket | gitea | forgejo + issue | pr | manage repository | repository management

- id: observability
  name: Observability
  category: developer-research
  covers: Looking into errors and incidents
  match:
    - error tracking | error monitoring | incident management | promql | logql | stack trace
    - sentry | datadog | grafana | pagerduty | prometheus | dynatrace | new relic | bugsnag | rollbar | opentelemetry | splunk | honeycomb
    - observability | monitoring | metric + log | trace | incident | error
  unless: [prompt, blockchain]

- id: cloud-infrastructure
  name: Cloud infrastructure
  category: developer-research
  covers: Inspecting and managing cloud resources
  match:
    - kubernetes | k8s | openshift + cluster | pod | resource | manage | management | managing
    - aws | azure | gcp | google cloud | cloudflare | digitalocean | hetzner + resource | infrastructure | provision | instance
    - cloud infrastructure | cloud resource
  unless: [azure devops, documentation, docs]

- id: documentation-search
  name: Documentation search
  category: developer-research
  covers: Searching official technical documentation
  match:
    - documentation | docs + search | searching | lookup | look up | retrieval | up to date
    - documentation mcp | docs mcp | documentation server | official documentation | official docs | sdk documentation | library documentation | library docs
  unless: [google docs, clickup, notion, generate documentation, documentation generation, your docs]

- id: payments-invoices
  name: Payments and invoices
  category: payments-and-billing
  covers: Invoicing and taking payments
  match:
    - invoicing | create invoice | send invoice | issue invoice | manage invoice | payment link | accept payment | take payment | process payment | payment processing | payment gateway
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
    - jira | trello | asana | clickup | todoist | youtrack | redmine
    - manage task | track task | manage ticket | create ticket | project management
  unless: [xcode, unity, godot]
