// Command server answers every list with the same entities. It is set up as `gqlgen init` does it.
package main

//go:generate go tool gqlgen generate

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/bench/internal/constants/server/generated"
)

type resolver struct {
	Data struct{ Entities *generated.EntityConnection }
}

func (r *resolver) Query() generated.QueryResolver { return r }

func (r *resolver) Entities(context.Context, *generated.EntityFilter, *generated.EntityOrder, *bool, *int) (*generated.EntityConnection, error) {
	return r.Data.Entities, nil
}

// main takes the arguments that program.Serve gives.
func main() {
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	address, file := flags.String("listen", "", "the address to serve on"), flags.String("reply", "", "the file that holds the reply")
	flags.String("log-level", "", "not used")
	_ = flags.Parse(os.Args[min(2, len(os.Args)):]) // it exits on an error
	log.Fatal(serve(*address, *file))
}

func serve(address, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var constants resolver
	if err := json.Unmarshal(text, &constants); err != nil {
		return err
	}
	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: &constants}))
	server.AddTransport(transport.Options{})
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.SetQueryCache(lru.New[*ast.QueryDocument](1000))
	server.Use(extension.Introspection{})
	server.Use(extension.AutomaticPersistedQuery{Cache: lru.New[string](100)})
	http.Handle("/graphql", server)
	http.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	return http.ListenAndServe(address, nil)
}
