package world

import (
	"math/rand/v2"
	"strings"
)

// Queries are texts to search for: of every ten, seven are keywords, one is misspelt and two are sentences.
func Queries() []string {
	random := rand.New(rand.NewPCG(1, 2))
	queries := make([]string, 1000)
	for i := range queries {
		thing := pick(random, things)
		switch i % 10 {
		case 0, 5:
			queries[i] = sentence(random)
		case 1:
			queries[i] = pick(random, verbs) + " " + thing + thing[len(thing)-1:]
		default:
			queries[i] = strings.Join([]string{thing, pick(random, verbs), pick(random, trees)}[:1+random.IntN(3)], " ")
		}
	}
	return queries
}
