package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"assay/internal/config"
	"assay/internal/platform/plaintext"
)

const (
	svgType  = "image/svg+xml"
	textType = "text/plain; charset=utf-8"
)

var staticVersion = fmt.Sprintf("%.6x", sha256.Sum256([]byte(embedded("static/site.css")+embedded("static/icon.svg"))))

// templates are parsed when the first page is asked for, so that other commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"th":         heading,
		"webURL":     webURL,
		"contactURI": config.ContactURI,
		"sentence":   sentence,
		"pieces":     func(name string) []string { return strings.SplitAfter(name, "_") },
		"runs":       runs,
		"join":       strings.Join,
		"visible":    visible,
		"isEntityID": isEntityID,
		"spaced":     spaced,
		"formKey":    rand.Text,
		"paragraphs": func(text string) []string { return strings.Split(strings.TrimSpace(text), "\n\n") },
		"static":     func(name string) string { return "/static/" + name + "?" + staticVersion },
	}).ParseFS(files, "templates/*"))
})

func embedded(path string) string {
	content, err := files.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return string(content)
}

// problem is a failure whose text is meant for the visitor.
type problem struct {
	status int
	text   string
}

func (p *problem) Error() string { return p.text }

// redirect is a loader's way to send the visitor to another page.
type redirect string

func (r redirect) Error() string { return "see " + string(r) }

func notFound(text string) error { return &problem{http.StatusNotFound, text} }

func badInput(format string, args ...any) error {
	return &problem{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func problemOf(r *http.Request, err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	zerolog.Ctx(r.Context()).Error().Err(err).Msg("a page failed")
	return &problem{http.StatusInternalServerError, "The page could not be made. The cause is in the server's log."}
}

// loader fills a page with what its template needs.
type loader func(*page) error

func titled(title string) loader {
	return func(p *page) error {
		p.Title = title
		return nil
	}
}

func (d Dependencies) html(name string, load loader) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, err := d.newPage(r)
		if err == nil {
			err = load(p)
		}
		p.write(w, name, http.StatusOK, err)
	})
}

// write sends the named page, or the problem page if err or the rendering says so.
func (p *page) write(w http.ResponseWriter, name string, status int, err error) {
	if next, ok := errors.AsType[redirect](err); ok {
		http.Redirect(w, p.request, string(next), http.StatusSeeOther)
		return
	}
	var body []byte
	if err == nil {
		p.tellNamesApart()
		body, err = render(cmp.Or(p.template, name)+".html", p)
	}
	if err != nil {
		failure := problemOf(p.request, err)
		status, p.Title, p.Problem, p.Asked, p.NoIndex = failure.status, http.StatusText(failure.status), failure.text, nil, true
		if body, err = render("problem.html", p); err != nil {
			http.Error(w, failure.text, status)
			return
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	w.WriteHeader(status)
	_, _ = w.Write(p.withDate(body))
}

func render[Data any](name string, data Data) ([]byte, error) {
	var body bytes.Buffer
	err := templates().ExecuteTemplate(&body, name, data)
	return plaintext.Strip(body.Bytes()), err
}

// document serves what is not a page.
func (d Dependencies) document(contentType string, produce func(*page) ([]byte, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		p, err := d.newPage(r)
		if err == nil {
			body, err = produce(p)
		}
		if err != nil {
			failure := problemOf(r, err)
			http.Error(w, failure.text, failure.status)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "max-age=300")
		_, _ = w.Write(body)
	})
}

// heading is a column's heading, linked to the definition of its field, such as Score.value.
func heading(label, field string, classes ...string) template.HTML {
	escape := template.HTMLEscapeString
	return template.HTML(fmt.Sprintf(`<th scope="col" class="%s"><a class="term" href="/fields#%s">%s</a></th>`,
		escape(strings.Join(classes, " ")), escape(field), escape(label)))
}
