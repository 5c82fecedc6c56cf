package config

import (
	"cmp"

	"assay/internal/domain/payment"
)

// Payments is the networks and assets that the operator adds to the built-in ones.
type Payments struct {
	Networks []payment.Network `yaml:"networks"`

	known *payment.Networks
}

// Known is all networks, the built-in ones included.
func (p *Payments) Known() *payment.Networks { return cmp.Or(p.known, payment.Builtin) }

func (p *Payments) check(c *checker) {
	var err error
	if p.known, err = payment.NewNetworks(p.Networks); err != nil {
		c.fail("payments.networks", "%v", err)
	}
}
