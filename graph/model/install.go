package model

import (
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/install"
)

func (e *Entity) SignInBasis() *entity.SignInBasis {
	if basis := e.Known().SignInBasis; basis != "" {
		return &basis
	}
	return nil
}

// InstallOption is one way to use an MCP server.
type InstallOption struct{ Option install.Option }

// Package is an MCP server's code in a package registry.
type Package struct {
	RegistryType, Identifier             string
	Version, RegistryBaseURL, FileSha256 *string
}

// InstallInput is a value that the user gives.
type InstallInput struct {
	Name                     string
	Place                    install.Place
	Description, Placeholder *string
	Required, Secret         bool
}

// PackageOf cuts the publisher's text to length.
func PackageOf(p install.Package) Package {
	label := func(text string) string { return fact.Clip(text, fact.MaxLabelLength) }
	return Package{
		RegistryType: label(p.RegistryType), Identifier: fact.Clip(p.Identifier, fact.MaxURLLength), Version: OrNull(label(p.Version)),
		RegistryBaseURL: OrNull(label(p.RegistryBaseURL)), FileSha256: OrNull(label(p.FileSHA256)),
	}
}

func (o InstallOption) Package() *Package {
	if o.Option.Package == nil {
		return nil
	}
	return new(PackageOf(*o.Option.Package))
}

func (o InstallOption) Transport() string                    { return o.Option.Transport }
func (o InstallOption) URL() *string                         { return OrNull(o.Option.URL()) }
func (o InstallOption) Command() *string                     { return OrNull(o.Option.Command()) }
func (o InstallOption) AddCommand() *string                  { return OrNull(o.Option.AddCommand()) }
func (o InstallOption) Config(client install.Client) *string { return OrNull(o.Option.Config(client)) }
func (o InstallOption) Notes() []string                      { return o.Option.Notes }

func (o InstallOption) Inputs() []InstallInput {
	inputs := make([]InstallInput, len(o.Option.Inputs))
	for i, in := range o.Option.Inputs {
		inputs[i] = InstallInput{
			Name: in.Name, Place: in.Place, Description: OrNull(in.Description), Placeholder: OrNull(in.Placeholder), Required: in.Required, Secret: in.Secret,
		}
	}
	return inputs
}

func (o InstallOption) Secrets() []InstallInput {
	return slices.DeleteFunc(o.Inputs(), func(in InstallInput) bool { return !in.Secret })
}
