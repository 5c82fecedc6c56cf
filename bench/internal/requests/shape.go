package requests

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// parseEvery is how often a reply is also parsed whole, which takes longer than the server needs to make it.
const parseEvery = 100

// shape is what a good reply has. It begins with its data, where a reply with errors begins with those.
type shape struct {
	start  string
	counts []count
}

type count struct {
	text        string
	least, most int
}

func exactly(n int, text string) count { return count{text, n, n} }

func (s shape) check(reply []byte, parse bool) error {
	switch {
	case bytes.Contains(reply, []byte(`errors":`)):
		return errors.New("the reply has errors")
	case !bytes.HasPrefix(reply, []byte(s.start)):
		return fmt.Errorf("the reply does not begin with %s", s.start)
	case parse && !json.Valid(reply):
		return errors.New("the reply is not JSON")
	}
	for _, c := range s.counts {
		if n := bytes.Count(reply, []byte(c.text)); n < c.least || n > c.most {
			return fmt.Errorf("the reply has %s %d times", c.text, n)
		}
	}
	return nil
}
